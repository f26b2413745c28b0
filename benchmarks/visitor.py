"""A learner without a browser, who speaks to the server over Streamlit's own WebSocket."""

import json
import re
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect
from websockets.typing import Subprotocol

from treegrowth.ui.browser import COOKIE

_FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
_IDLE_SECONDS = 60
"""Every page has a timer this slow. It is no sign of a fit."""
_FIELDS = {bool: "bool_value", str: "string_value", int: "double_value", float: "double_value"}


def _is_trigger(state: WidgetState) -> bool:
    return state.trigger_value or bool(state.json_trigger_value)


@dataclass(frozen=True)
class Widget:
    kind: str
    proto: Any
    fragment: str

    @property
    def key(self) -> str:
        return self.proto.id.split("-", 2)[2]

    @property
    def is_folded(self) -> bool:
        """Whether it hides a part of the page, which the server draws only once it has been opened."""
        is_switch = self.kind == "checkbox" and (self.key.startswith("optional_") or self.key.endswith("_replay"))
        return self.kind == "expander" or is_switch

    def state(self, value: Any) -> WidgetState:
        """What a browser sends when the widget is set to this. A button takes None."""
        state = WidgetState(id=self.proto.id)
        if value is None:
            state.trigger_value = True
        elif self.kind == "bidi_component":
            state.id = f"$$STREAMLIT_INTERNAL_KEY_{self.proto.id}__events"
            state.json_trigger_value = json.dumps([{"event": "moved", "value": value}])
        elif self.kind == "pagination":
            state.int_value = value
        elif self.kind == "slider" and not self.proto.options:
            state.double_array_value.data.append(value)
        elif self.kind in ("button_group", "multiselect", "slider"):
            state.string_array_value.data.extend(value if isinstance(value, list) else [value])
        else:
            setattr(state, _FIELDS[type(value)], value)
        return state


@dataclass
class Answer:
    seconds: float = 0
    bytes: int = 0
    elements: list[Any] = field(default_factory=list)
    tabs: list[tuple[str, str]] = field(default_factory=list)
    """Each as the key of its row of tabs, and its label."""
    labels: list[str] = field(default_factory=list)
    """Of expanders and popovers."""

    def of_kind(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.WhichOneof("type") == kind]

    @property
    def text(self) -> str:
        """As Markdown, less its escapes and the meanings of its terms."""
        parts = (part.body for kind in ("markdown", "alert", "heading", "toast", "text") for part in self.of_kind(kind))
        text = "\n".join([*parts, *(code.code_text for code in self.of_kind("code"))])
        return re.sub(r'\[([^\[\]]*)\]\(#term "(?:\\.|[^"])*"\)', r"\1", text).replace("\\", "")

    @property
    def is_waiting(self) -> bool:
        return any(button.label == "Cancel" for button in self.of_kind("button"))


class Visitor:
    def __init__(self, url: str, token: str | None = None) -> None:
        self.token, self.page = token or secrets.token_hex(16), ""
        self.widgets: list[Widget] = []
        self.tabs: list[tuple[str, str]] = []
        self.polls: dict[str, float] = {}
        """The fragments that a browser would rerun by itself, and how often."""
        self._states: dict[str, WidgetState] = {}
        self._page_hash = ""
        self._connection = connect(
            url.replace("http", "ws") + "/_stcore/stream",
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": f"{COOKIE}={self.token}"},
            max_size=None,
            open_timeout=60,
        )

    def __enter__(self) -> Self:
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._connection.__exit__(*exception)

    def find(self, name: str) -> Widget:
        """By key or by label."""
        for widget in self.widgets:
            if name in (widget.key, getattr(widget.proto, "label", None)):
                return widget
        raise LookupError(f"The page {self.page!r} has no widget {name!r}.")

    def open(self, page: str, query: str = "") -> Answer:
        self.page, self._page_hash, self._states = page, "", {}
        return self.rerun(query=query)

    def set(self, values: dict[str, Any], whole: bool = False) -> Answer:
        """Set widgets, by key or label, all at once as a form does. `whole` reruns the page, and not one fragment."""
        widgets = [self.find(name) for name in values]
        self._states |= {w.proto.id: w.state(value) for w, value in zip(widgets, values.values(), strict=True)}
        return self.rerun("" if whole else widgets[-1].fragment)

    def press(self, name: str) -> Answer:
        return self.set({name: None})

    def rerun(self, fragment: str = "", query: str = "") -> Answer:
        """Ask for the page or one fragment of it, and time the server's whole answer."""
        request, answer = BackMsg(), Answer()
        asked = request.rerun_script
        asked.page_name, asked.page_script_hash = self.page, self._page_hash
        asked.fragment_id, asked.query_string = fragment, query
        asked.widget_states.widgets.extend(self._states.values())
        self._states = {n: state for n, state in self._states.items() if not _is_trigger(state)}
        started = time.perf_counter()
        self._socket.send(request.SerializeToString())
        while True:
            raw = self._socket.recv(timeout=120, decode=False)
            message = ForwardMsg.FromString(raw)
            answer.bytes += len(raw)
            self._take(message, answer)
            if message.HasField("script_finished") and message.script_finished in _FINISHED:
                answer.seconds = time.perf_counter() - started
                if errors := answer.of_kind("exception"):
                    raise RuntimeError(f"The page {self.page!r} failed: {errors[0].message}")
                return answer

    def _take(self, message: Any, answer: Answer) -> None:
        if message.HasField("new_session") and not message.metadata.run.fragment_ids:
            self.widgets, self.polls = [], {}
            self.tabs = answer.tabs = []
            answer.elements = [element for element in answer.elements if element.HasField("toast")]
        if message.HasField("navigation"):
            self._page_hash = message.navigation.page_script_hash
        if message.HasField("auto_rerun") and message.auto_rerun.interval < _IDLE_SECONDS:
            self.polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        delta = message.delta
        if delta.HasField("new_element"):
            answer.elements.append(delta.new_element)
            kind = delta.new_element.WhichOneof("type")
            self._note(Widget(kind, getattr(delta.new_element, kind), delta.fragment_id))
        if delta.add_block.expandable.id:
            self._note(Widget("expander", delta.add_block.expandable, delta.fragment_id))
        if label := delta.add_block.expandable.label or delta.add_block.popover.label:
            answer.labels.append(label)
        if delta.add_block.tab_container.id:
            self._note(Widget("tabs", delta.add_block.tab_container, delta.fragment_id))
        if delta.add_block.tab.label:
            row = next(widget for widget in reversed(self.widgets) if widget.kind == "tabs")
            answer.tabs.append((row.key, delta.add_block.tab.label))

    def _note(self, widget: Widget) -> None:
        if str(getattr(widget.proto, "id", "")).startswith("$$ID"):
            self.widgets = [*(other for other in self.widgets if other.proto.id != widget.proto.id), widget]
            if getattr(widget.proto, "set_value", False):
                self._states.pop(widget.proto.id, None)

    def when_fitted(self, answer: Answer) -> Answer:
        deadline, pause = time.monotonic() + 600, 0.1
        while answer.is_waiting:
            if time.monotonic() > deadline:
                raise TimeoutError(f"The page {self.page!r} is still waiting for a fit.")
            # Each look takes processor time from the fit, so a long one is looked at less often.
            time.sleep(pause := min(1.2 * pause, 1.5))
            answer = self.rerun()
        return answer

    def whole_page(self, answer: Answer) -> Answer:
        """The page once its fits are done, and every question that holds something back is skipped or pressed."""
        answer = self.when_fitted(answer)
        skip = next((widget.key for widget in self.widgets if widget.key.startswith(("skip_", "go_on_"))), None)
        return self.whole_page(self.press(skip)) if skip else answer

    def open_settings(self, key: str) -> Answer:
        """Open the form for the priors and the sampler, on the page of the model with this key."""
        self.set({f"{key}_more": True})
        return self.set({f"{key}_more_tabs": "Priors and sampler"})

    def every_view(self, page: str, query: str = "") -> Iterator[tuple[str, Answer]]:
        """The whole page; then with all its folded parts open, if it has any; then with each tab open in turn."""
        yield "", self.whole_page(self.open(page, query))
        opened, seen = set[str](), set[tuple[str, str]]()
        while True:
            firsts = dict(self.tabs[::-1])
            if folded := [widget.key for widget in self.widgets if widget.is_folded and widget.key not in opened]:
                opened.update(folded)
                yield "unfolded", self.whole_page(self.set(dict.fromkeys(folded, True), whole=True))
            elif tab := next((each for each in self.tabs if each not in seen and each[1] != firsts[each[0]]), None):
                seen.add(tab)
                yield tab[1], self.whole_page(self.set(dict([tab]), whole=True))
            else:
                return
