"""What can be done to one source or to many. The console and the admin offer the same list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from runs.shifts import wake
from scraping import adapters
from sources import services, switching
from sources.audit import Actor
from sources.models import JobSource, Suggestion
from sources.views import forms

CHANGE = "sources.change_jobsource"
SUGGESTION_ACTIONS: dict[str, tuple[Callable[[Suggestion, Actor], object], str]] = {
    "accept": (switching.accept, "Switched to"),
    "dismiss": (switching.dismiss, "Dismissed"),
}


@dataclass(frozen=True)
class Action:
    name: str
    label: str
    past: str
    service: Callable[..., object] | None = None
    form: type[forms.ActionForm] | None = None  # asks first, and is then the service
    applies_to: Callable[[JobSource], Any] = lambda source: True
    otherwise: str = ""  # what is true of a source that it does not apply to
    permission: str = CHANGE

    @property
    def asks_first(self) -> bool:
        return self.form is not None

    @property
    def confirmation(self) -> str:
        return "Save" if self.name in ("edit", "tag") else self.label

    def heading(self, sources: Sequence[JobSource]) -> str:
        return f"{self.label} {sources[0] if len(sources) == 1 else f'{len(sources):,} sources'}"

    def run(
        self, sources: Sequence[JobSource], by: Actor, form: forms.ActionForm | None = None
    ) -> tuple[str, bool]:
        """Returns what to tell the operator, and whether something went wrong."""
        service = form.apply if form else self.service
        assert service
        fitting = [source for source in sources if self.applies_to(source)]
        errors = []
        for source in fitting:
            try:
                service(source, by=by)
            except (ValueError, switching.CannotSwitch, JobSource.DoesNotExist) as error:
                errors.append(f"{source}: {error}")
        wake()
        count = len(fitting) - len(errors)
        parts = [f"{self.past} {count:,} source{pluralize(count)}."]
        if skipped := len(sources) - len(fitting):
            parts.append(f"Left out {skipped:,} ({self.otherwise}).")
        if errors:
            parts.append(f"{len(errors):,} failed, such as {errors[0]}")
        return " ".join(parts), bool(errors)


def _dismiss_all(source: JobSource, *, by: Actor) -> None:
    for suggestion in source.open_suggestions:
        switching.dismiss(suggestion, by)


ACTIONS = {
    action.name: action
    for action in (
        Action(
            "rerun",
            "Rerun",
            "Asked for a read of",
            services.rerun,
            applies_to=lambda source: not source.paused,
            otherwise="paused",
        ),
        Action(
            "pause",
            "Pause",
            "Paused",
            services.pause,
            applies_to=lambda source: not source.paused,
            otherwise="paused already",
        ),
        Action(
            "resume",
            "Resume",
            "Resumed",
            services.resume,
            applies_to=lambda source: source.paused,
            otherwise="not paused",
        ),
        Action("edit", "Edit", "Saved", form=forms.EditForm),
        Action("tag", "Tag", "Tagged", form=forms.TagForm),
        Action("switch", "Switch", "Switched", form=forms.SwitchForm),
        Action(
            "switch_back",
            "Switch back",
            "Switched back",
            switching.switch_back,
            applies_to=lambda source: source.home_url and source.family_id != adapters.PAGE,
            otherwise="not switched from a careers page",
        ),
        Action(
            "accept",
            "Accept board",
            "Switched",
            lambda source, by: switching.accept(source.open_suggestions[0], by),
            applies_to=lambda source: len(source.open_suggestions) == 1,
            otherwise="no suggested board, or several to choose from",
        ),
        Action(
            "dismiss",
            "Dismiss board",
            "Dismissed the boards of",
            _dismiss_all,
            applies_to=lambda source: source.open_suggestions,
            otherwise="no suggested board",
        ),
        Action(
            "confirm_drop",
            "Confirm drop",
            "Confirmed the drop of",
            services.confirm_drop,
            applies_to=lambda source: source.held_since,
            otherwise="not held",
        ),
        Action(
            "delete",
            "Delete",
            "Deleted",
            form=forms.DeleteForm,
            permission="sources.delete_jobsource",
        ),
    )
}


def allowed_actions(request: HttpRequest) -> list[Action]:
    return [action for action in ACTIONS.values() if request.user.has_perm(action.permission)]
