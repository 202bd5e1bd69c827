from benchmark.clients.formats.anthropic import Anthropic
from benchmark.clients.formats.base import Format
from benchmark.clients.formats.chat import Chat
from benchmark.clients.formats.gemini import Gemini
from benchmark.clients.formats.responses import Responses

FORMATS: dict[str, type[Format]] = {
    "responses": Responses,
    "chat": Chat,
    "anthropic": Anthropic,
    "gemini": Gemini,
}
