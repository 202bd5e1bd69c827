"""A worker that has missed a change of the secret key stops, and leaves the runs to those that have it."""

import logging
import threading

from leaderboard.installation import shared_settings
from workers.database import Database

found_outdated = threading.Event()

logger = logging.getLogger(__name__)


def is_outdated(database: Database) -> bool:
    if not (found_outdated.is_set() or database(shared_settings.has_the_sites_key)):
        logger.error("Stopping. %s", shared_settings.OTHER_KEY)
        found_outdated.set()
    return found_outdated.is_set()
