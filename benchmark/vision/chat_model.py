"""A Transformers model in a server's place. It answers the requests that the `chat` format would send."""

import json
import threading
import time
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from benchmark.clients.answer import Answer, stored_form
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Json
from benchmark.faults import NeedsOwnerError, StoppedError
from benchmark.vision import loading
from benchmark.vision.messages import for_template, read_calls_in_text, with_tools_in_text
from scenes.base.errors import InputError


class Sampling(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What `extra_body` may set, under vLLM's names. The model's own generation config fills in the rest."""

    max_tokens: Annotated[int, Meta(ge=1)] = 4_096
    temperature: Annotated[float, Meta(ge=0)] | None = None
    top_p: Annotated[float, Meta(gt=0, le=1)] | None = None
    top_k: Annotated[int, Meta(ge=1)] | None = None
    repetition_penalty: Annotated[float, Meta(gt=0)] | None = None
    chat_template_kwargs: Json = {}
    mm_processor_kwargs: Json = {}

    @property
    def for_generate(self) -> Json:
        names = ("temperature", "top_p", "top_k", "repetition_penalty")
        given = {name: value for name in names if (value := getattr(self, name))}
        return given if self.temperature is None else given | {"do_sample": self.temperature > 0}


class ChatModel:
    """It is loaded once, on the GPU if there is one, and writes one reply at a time."""

    api = "transformers"

    def __init__(self, name: str, extra_body: Json) -> None:
        try:
            self._sampling = msgspec.convert(extra_body, Sampling)
        except msgspec.ValidationError as error:
            known = ", ".join(Sampling.__struct_fields__)
            raise InputError(f"extra_body is wrong: {error}. A local model takes: {known}.") from None
        loading.require_installed("--api transformers")
        import torch

        device = torch.accelerator.current_accelerator(check_available=True)
        # Most processors only emulate half precision, which is many times slower.
        self._processor, model = loading.load(
            "AutoModelForImageTextToText", name, dtype="auto" if device else "float32"
        )
        if not getattr(self._processor, "chat_template", None):
            raise InputError(f"{name} has no chat template. Choose its instruction-tuned version.")
        self.name, self.extra_body = name, extra_body
        self._model, self._busy = model.to(device or "cpu"), threading.Lock()
        self._context_tokens = getattr(model.config.get_text_config(), "max_position_embeddings", None)

    def transport(self, stopper: Stopper) -> "_Transport":
        """For one episode."""
        return _Transport(self, stopper)

    def answer(self, request: Json, stopper: Stopper) -> Answer:
        import torch

        with self._busy:
            stopper.check()
            started = time.monotonic()
            try:
                status, body = self._complete(request, stopper)
            except torch.OutOfMemoryError:
                raise NeedsOwnerError("The GPU ran out of memory. Free some, or use a larger one.") from None
            return Answer(stored_form(body), status, seconds=time.monotonic() - started)

    def _complete(self, request: Json, stopper: Stopper) -> tuple[int, Json]:
        inputs = self._inputs(for_template(request["messages"]), request.get("tools"))
        prompt, most = inputs["input_ids"][0], self._sampling.max_tokens
        if self._context_tokens and (most := min(most, self._context_tokens - len(prompt))) < 1:
            said = f"The request has {len(prompt):,} tokens, and the context holds {self._context_tokens:,}."
            return 400, {"error": {"code": "context_length_exceeded", "message": said}}
        written = self._model.generate(
            **inputs.to(self._model.device, self._model.dtype),
            **self._sampling.for_generate,
            max_new_tokens=most,
            stopping_criteria=[lambda *_, **__: stopper.aborted],
        )[0]
        if stopper.aborted:
            raise StoppedError
        if not self._model.config.is_encoder_decoder:
            written = written[len(prompt) :]
        choice = {
            "message": self._message(written, prompt, request.get("tools")),
            "finish_reason": "length" if len(written) >= most else "stop",
        }
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(written)}
        return 200, {"model": self.name, "choices": [choice], "usage": usage}

    @property
    def _parses_own_replies(self) -> bool:
        return bool(getattr(self._processor.tokenizer, "response_template", None))

    def _inputs(self, messages: list[Json], tools: list[Json] | None) -> Any:
        if tools and not self._parses_own_replies:
            messages, tools = with_tools_in_text(messages, tools), None
        return self._processor.apply_chat_template(
            messages,
            tools=tools,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs=dict(self._sampling.mm_processor_kwargs),
            **self._sampling.chat_template_kwargs,
        )

    def _message(self, written: Any, prompt: Any, tools: list[Json] | None) -> Json:
        tokenizer = self._processor.tokenizer
        text = tokenizer.decode(written, skip_special_tokens=True).strip()
        if self._parses_own_replies:
            try:
                return dict(tokenizer.parse_response(written, prefix=prompt, tools=tools))
            except ValueError:  # A broken call is the model's fault, and is passed on as its text.
                return {"content": text}
        return read_calls_in_text(text) if tools else {"content": text}


class _Transport:
    def __init__(self, model: ChatModel, stopper: Stopper) -> None:
        self._model, self._stopper = model, stopper

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        return self._model.answer(json.loads(b"".join(body)), self._stopper)

    def close(self) -> None:
        pass
