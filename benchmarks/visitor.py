"""A visitor without a browser, who speaks Streamlit's websocket protocol on loopback."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import DoubleArray
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

_PATIENCE = 60  # seconds


class Visitor:
    def __init__(self, socket: ClientConnection, page: str, keys: dict[str, object]) -> None:
        self.socket = socket
        self.page = page
        self.query = urlencode(keys)
        self.widgets: dict[str, WidgetState] = {}
        self.slider_id = ""
        self.board_id = ""
        self.uploader_id = ""
        self.session_id = ""
        self.data = b""  # the board's last content, as JSON
        self.patches_sent = 0

    @property
    def shown(self) -> dict[str, Any]:
        page: dict[str, Any] = json.loads(self.data)
        return page

    async def run(self) -> float:
        """Ask for the page, and return the milliseconds it took. Raises if it shows an error."""
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.page_name = self.page
        request.rerun_script.widget_states.widgets.extend(self.widgets.values())
        start = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(_PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv(decode=False))
                if message.HasField("script_finished"):
                    break
                self._read(message)
        return 1000 * (time.perf_counter() - start)

    def _read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if message.new_session.initialize.session_id:
            self.session_id = message.new_session.initialize.session_id
        elif message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif kind == "slider" and element.slider.label == "Hidden units":
            self.slider_id = element.slider.id
        elif kind == "file_uploader":
            self.uploader_id = element.file_uploader.id
        elif kind == "bidi_component":
            self.board_id = element.bidi_component.id
            self.data = element.bidi_component.bytes
        if kind == "exception" or (kind == "bidi_component" and b'"class":"notice"' in self.data):
            raise RuntimeError("the page shows an error")

    async def slide(self, value: int, *, dragging: bool = False) -> float:
        """Move the hidden-units slider, which in the floor app is Streamlit's own."""
        if self.slider_id:
            self.widgets[self.slider_id] = WidgetState(
                id=self.slider_id, double_array_value=DoubleArray(data=[value])
            )
            return await self.run()
        elapsed = await self.patch(dragging, hidden=value, gesture="hidden")
        if f'"hidden":{value},'.encode() not in self.data:
            raise RuntimeError("the page ignored the slider")
        return elapsed

    async def patch(self, dragging: bool = False, /, **patch: object) -> float:
        """Change the link's keys, as a control on the board does."""
        self.patches_sent += 1
        patches = [{"n": self.patches_sent, "patch": patch}]
        held = list(self.shown["parcels"])
        inbox = {"id": str(id(self)), "patches": patches, "dragging": dragging, "held": held}
        self.widgets[self.board_id] = WidgetState(
            id=self.board_id, json_value=json.dumps({"inbox": inbox})
        )
        return await self.run()

    async def upload(self, content: bytes) -> float:
        """Choose a file in the page's picker. The server must not ask for a token against XSRF."""
        port = self.socket.remote_address[1]
        address = f"http://127.0.0.1:{port}/_stcore/upload_file/{self.session_id}/file"
        with requests.Session() as direct:
            direct.trust_env = False
            sent = await asyncio.to_thread(direct.put, address, files={"file": ("a.csv", content)})
        sent.raise_for_status()
        state = self.widgets[self.uploader_id] = WidgetState(id=self.uploader_id)
        state.file_uploader_state_value.uploaded_file_info.add(file_id="file", name="a.csv")
        return await self.run()


@asynccontextmanager
async def visiting(
    port: int, page: str = "", base: str = "", /, **keys: object
) -> AsyncIterator[Visitor]:
    address = f"ws://127.0.0.1:{port}{base}/_stcore/stream"
    async with connect(
        address,
        subprotocols=[Subprotocol("streamlit")],
        max_size=None,
        compression=None,
        proxy=None,
        open_timeout=_PATIENCE,
    ) as socket:
        yield Visitor(socket, page, keys)
