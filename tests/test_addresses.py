"""The address that learners are given."""

import socket
import sys
from types import SimpleNamespace

import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import run_here
from treegrowth.fitting.cluster import Invitation
from treegrowth.ui import addresses, launch_notice

LAPTOP = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wg0": "10.8.0.2", "wlan0": "192.168.1.20"}
WINDOWS = {"vEthernet (WSL)": "172.20.0.1", "Campus VPN": "10.8.0.2", "Wi-Fi": "192.168.1.20"}
CONTAINER = {"lo": "127.0.0.1", "eth0": "172.17.0.2"}


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def pretend(interfaces, browser=None, host="0.0.0.0", container=False, cards=()):
        options = {"server.address": host, "server.port": 8501, "server.baseUrlPath": ""}
        cards_and_addresses = {
            name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in interfaces.items()
        }
        network = SimpleNamespace(
            net_if_addrs=lambda: cards_and_addresses,
            net_if_stats=lambda: dict.fromkeys(interfaces, SimpleNamespace(isup=True)),
        )
        streamlit = SimpleNamespace(get_option=options.get, context=SimpleNamespace(url=browser))
        for card in cards:
            (tmp_path / card / "device").mkdir(parents=True)
        if container:
            (tmp_path / ".dockerenv").touch()
        monkeypatch.setattr(addresses, "st", streamlit)
        monkeypatch.setattr(addresses, "psutil", network)
        monkeypatch.setattr(addresses, "_INTERFACES", tmp_path)
        monkeypatch.setattr(addresses, "_CONTAINER_MARKS", [tmp_path / ".dockerenv"])

    monkeypatch.setattr(addresses, "given_url", None)
    monkeypatch.setattr(addresses.platform, "release", lambda: "6.8.0")
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    return pretend


@pytest.mark.parametrize("interfaces", [LAPTOP, WINDOWS])
@pytest.mark.parametrize("here", ["localhost", "127.0.0.1", "127.0.1.1", "[::1]", "0.0.0.0", "trees.localhost"])
def test_the_rooms_network_comes_before_a_vpn_and_bridges_to_containers_are_left_out(machine, interfaces, here):
    machine(interfaces, f"http://{here}:8501/instructor")
    assert addresses.join_urls() == ["http://192.168.1.20:8501", "http://10.8.0.2:8501"]


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("came_by", ["https://trees.example.org", "http://192.168.1.20:9000"])
def test_the_address_by_which_the_browser_came_is_preferred(machine, container, came_by):
    machine(CONTAINER if container else LAPTOP, f"{came_by}/instructor", container=container)
    assert addresses.join_urls() == [came_by] and addresses.link_url() == came_by


@pytest.mark.parametrize("host", ["0.0.0.0", "172.17.0.2"])
@pytest.mark.parametrize("here", ["localhost:9000", "172.17.0.2:8501"])
def test_a_containers_private_address_is_not_offered(machine, capsys, host, here):
    machine(CONTAINER, f"http://{here}/instructor", host, container=True)
    assert addresses.join_urls() == []
    launch_notice.announce("KEY", Invitation(host, 8786), opens_browser=False)
    for_others = [line for line in capsys.readouterr().out.splitlines() if "Your link" not in line]
    assert "--url" in "".join(for_others) and "172.17" not in "".join(for_others)


def test_wsl_counts_as_a_container(machine, monkeypatch):
    machine({"eth0": "172.20.5.9"}, "http://localhost:8501")
    monkeypatch.setattr(addresses.platform, "release", lambda: "5.15.153.1-microsoft-standard-WSL2")
    assert addresses.join_urls() == [] and addresses.link_url() == "http://localhost:8501"


def test_a_container_on_its_hosts_network_keeps_the_browsers_address(machine):
    machine(LAPTOP, "http://192.168.1.20:8501", container=True, cards=["wlan0"])
    assert addresses.join_urls() == ["http://192.168.1.20:8501"]


def test_a_server_on_loopback_offers_no_address_of_the_network(machine):
    machine(LAPTOP, "http://localhost:8501", host="127.0.0.1")
    assert addresses.join_urls() == [] and "--host 0.0.0.0" in addresses.why_no_address()


def test_the_given_address_comes_before_the_browsers(machine):
    machine(LAPTOP, "http://10.8.0.2:8501")
    addresses.given_url = "https://trees.example.org"
    assert addresses.join_urls() == ["https://trees.example.org"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *((bad, "whole address") for bad in ("", "trees.example.org", "ftp://a", "http://", "http://a:b", "http://[")),
        ("http://a b", "whole address"),
        ("http://192.168.1.20:8501/?key=SECRET", "cannot hold a key"),
        ("http://me:SECRET@trees.example.org", "cannot hold a key"),
        ("http://0.0.0.0:8501", "No learner can open"),
    ],
)
def test_an_address_that_cannot_serve_is_refused(url, cause, monkeypatch):
    monkeypatch.setattr("treegrowth.commands.serve.launch", lambda *arguments: None)
    with pytest.raises(SystemExit, match=cause) as refusal:
        run_here("serve", "--url", url)
    assert "SECRET" not in str(refusal.value)


def test_the_given_address_reaches_the_terminal_the_qr_code_and_links(home, tmp_path):
    url, log = "https://trees.example.org/class", tmp_path / "log"
    command = [sys.executable, "-m", "treegrowth", "serve", "--no-browser", "--url", f"{url}/", "--port"]
    with serving(command, log=log, environment={"TREEGROWTH_HOME": str(tmp_path)}) as server:
        with Visitor(server.url) as visitor:
            assert any(f"{url}/tape?settings=" in code.code_text for code in visitor.open("tape").of_kind("code"))
            shown = visitor.open("instructor", f"key={(tmp_path / 'instructor.key').read_text().strip()}")
        assert f"QR code for {url}" in str(shown.of_kind("imgs")) and "Only this machine" not in shown.text
    assert f"Learners open: {url}\n" in log.read_text()
