"""The transport overrides private methods of Kombu, so this fails if a new release stops calling them."""

from queue import Empty

import pytest
from kombu import Connection


def test_messages_come_once_and_in_order(tmp_path):
    # Kombu's own three methods each fail on a folder that does not exist yet.
    folder = tmp_path / "new"
    options = {"data_folder_in": folder, "data_folder_out": folder, "control_folder": tmp_path}
    with Connection(transport="workers.broker:FileTransport", transport_options=options) as connection:
        queue = connection.SimpleQueue("play", no_ack=True)
        assert queue.qsize() == 0
        with pytest.raises(Empty):
            queue.get_nowait()
        for number in range(3):
            connection.Producer().publish({"number": number}, routing_key="play")
        assert queue.qsize() == 3
        assert [queue.get_nowait().payload["number"] for _ in range(3)] == [0, 1, 2]
        assert queue.qsize() == 0
