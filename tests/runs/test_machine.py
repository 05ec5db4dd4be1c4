import subprocess
import sys

from runs.models import Session
from runs.sessions import end_dead_sessions, start_session


def test_it_ends_no_session_of_another_container_with_the_same_host_name(store, settings, tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    theirs = start_session()
    settings.HOME = tmp_path
    ours = start_session()
    Session.objects.update(pid=ended.pid)

    end_dead_sessions()

    assert theirs.device == ours.device
    assert list(Session.objects.live()) == [theirs]
