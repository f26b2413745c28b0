"""A learner without a browser, who speaks to the server over Streamlit's own WebSocket."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect
from websockets.typing import Subprotocol

from treegrowth.ui.browser import COOKIE


@dataclass
class Answer:
    seconds: float = 0
    bytes: int = 0
    elements: list[Any] = field(default_factory=list)
    tabs: list[tuple[str, str]] = field(default_factory=list)
    """Each as the key of its row of tabs, and its label."""

    def of_kind(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.WhichOneof("type") == kind]

    @property
    def is_waiting(self) -> bool:
        return any(button.label == "Cancel" for button in self.of_kind("button"))


class Visitor:
    def __init__(self, url: str, token: str | None = None) -> None:
        self._tab_ids: dict[str, str] = {}
        self._connection = connect(
            url.replace("http", "ws") + "/_stcore/stream",
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": f"{COOKIE}={token or secrets.token_hex(16)}"},
            max_size=None,
        )

    def __enter__(self) -> Self:
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._connection.__exit__(*exception)

    def open(self, page: str, **tabs: str) -> Answer:
        """Ask for a page, and time the server's whole answer. `tabs` opens tabs seen before, by their key."""
        request, answer = BackMsg(), Answer()
        request.rerun_script.page_name = page
        for key, label in tabs.items():
            request.rerun_script.widget_states.widgets.add(id=self._tab_ids[key], string_value=label)
        started = time.perf_counter()
        self._socket.send(request.SerializeToString())
        while True:
            raw = self._socket.recv(timeout=120, decode=False)
            message = ForwardMsg.FromString(raw)
            answer.bytes += len(raw)
            if message.delta.HasField("new_element"):
                answer.elements.append(message.delta.new_element)
            block = message.delta.add_block
            if block.tab_container.id:
                key = block.tab_container.id.split("-", 2)[2]
                self._tab_ids[key] = block.tab_container.id
            if block.tab.label:
                answer.tabs.append((key, block.tab.label))
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                answer.seconds = time.perf_counter() - started
                if errors := answer.of_kind("exception"):
                    raise RuntimeError(f"The page {page!r} failed: {errors[0].message}")
                return answer

    def open_when_fitted(self, page: str, **tabs: str) -> Answer:
        deadline = time.monotonic() + 600
        while (answer := self.open(page, **tabs)).is_waiting:
            if time.monotonic() > deadline:
                raise TimeoutError(f"The page {page!r} is still waiting for a fit.")
            time.sleep(0.25)
        return answer

    def every_view(self, page: str) -> Iterator[tuple[dict[str, str], Answer]]:
        """The page with each of its tabs open in turn, once its fits are done."""
        first = self.open_when_fitted(page)
        yield {}, first
        for key, label in first.tabs[1:]:
            yield {key: label}, self.open_when_fitted(page, **{key: label})
