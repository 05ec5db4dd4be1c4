"""The forms of the actions that ask something first. The console and the admin share them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django import forms

from runs.removal import delete_source
from runs.renaming import rename_source
from scraping import adapters
from scraping.contract.messages import Board
from sources import services, switching
from sources.audit import Actor
from sources.configs import check_config
from sources.models import JobSource
from sources.source_import import board_as
from sources.transactions import retried

HOUR = timedelta(hours=1)
LONGEST_FRESHNESS = timedelta(days=365)
IN_CONFIG = ("selector", "use_sitemap", "use_map", "countries")
FOR_PAGES = ("selector", "use_sitemap", "use_map")


class ActionForm(forms.Form):
    """`apply` raises a ValueError for a source that it cannot be done to."""

    template = "console/dialog.html"
    explanation = ""
    is_dangerous = False

    def __init__(self, sources: Sequence[JobSource], data: Any = None) -> None:
        super().__init__(data)
        self.sources = sources

    def apply(self, source: JobSource, *, by: Actor) -> None:
        raise NotImplementedError


class TagForm(ActionForm):
    add = forms.CharField(label="Add tags", required=False, help_text="With commas between them.")
    remove = forms.CharField(label="Remove tags", required=False)

    def __init__(self, sources: Sequence[JobSource], data: Any = None) -> None:
        super().__init__(sources, data)
        if len(sources) == 1 and (tags := sources[0].tags.values_list("name", flat=True)):
            self.fields["remove"].help_text = f"It has: {', '.join(tags)}."

    def apply(self, source: JobSource, *, by: Actor) -> None:
        services.untag(source, services.parse_tags(self.cleaned_data["remove"]), by=by)
        services.tag(source, services.parse_tags(self.cleaned_data["add"]), by=by)


class DeleteForm(ActionForm):
    explanation = (
        "Reads and settings are deleted for good. The ads stay, and each open one is checked"
        " at its own page from now on."
    )
    is_dangerous = True

    # A filter may match more sources by the time that the button is pressed.
    count = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, sources: Sequence[JobSource], data: Any = None) -> None:
        super().__init__(sources, data)
        self.initial["count"] = len(sources)

    def clean(self) -> None:
        if self.cleaned_data.get("count") != len(self.sources):
            raise forms.ValidationError("The selection has changed. Cancel, and select again.")

    def apply(self, source: JobSource, *, by: Actor) -> None:
        delete_source(source, by=by)


class SwitchForm(ActionForm):
    explanation = "The ads stay. Those that the next read does not list are checked one by one."

    url = forms.CharField(label="Address", help_text="A board, a feed or a careers page.")

    def __init__(self, sources: Sequence[JobSource], data: Any = None) -> None:
        super().__init__(sources, data)
        # A vendor's board is known by its address. These families can read any.
        general = [
            (name, adapter.label)
            for name, adapter in adapters.registry().items()
            if not adapter.domains and name != adapters.SEARCH
        ]
        self.fields["family"] = forms.ChoiceField(
            label="Read it as", required=False, choices=[("", "What its address shows"), *general]
        )
        if len(sources) == 1:
            self.initial["url"] = sources[0].url
        else:
            del self.fields["url"]

    def clean(self) -> None:
        if "url" in self.cleaned_data and not self.errors:
            try:
                board = self._board(source := self.sources[0])
            except ValueError as error:
                raise forms.ValidationError({"url": str(error)}) from None
            if (board.url, board.family) == (source.url, source.family_id):
                raise forms.ValidationError("That is how it is read already.")

    def apply(self, source: JobSource, *, by: Actor) -> None:
        switching.switch(source, self._board(source), by)

    def _board(self, source: JobSource) -> Board:
        url = self.cleaned_data.get("url", source.url)
        board = board_as(url, self.cleaned_data["family"], "", {})
        check_config(board.family, board.config)
        return board


class EditForm(ActionForm):
    """Only what the operator changes is saved, so it serves many sources as well as one."""

    template = "sources/edit.html"

    name = forms.CharField(label="Employer", required=False, max_length=200)
    selector = forms.CharField(
        required=False, max_length=500, help_text="CSS that matches the job links, or their list."
    )
    max_pages = forms.IntegerField(label="Page limit", required=False, min_value=1, max_value=10**5)
    countries = forms.CharField(required=False, help_text="Keep only jobs in these, as CH, LI.")
    freshness = forms.FloatField(
        label="Hours between reads",
        required=False,
        min_value=0.016,
        max_value=LONGEST_FRESHNESS // HOUR,
    )
    use_sitemap = forms.BooleanField(label="Also look in the site map", required=False)
    use_map = forms.BooleanField(label="Also look in Firecrawl's map", required=False)
    needs_rendering = forms.BooleanField(label="The page needs a browser", required=False)

    def __init__(self, sources: Sequence[JobSource], data: Any = None) -> None:
        super().__init__(sources, data)
        if not any(source.family_id == adapters.PAGE for source in sources):
            for name in (*FOR_PAGES, "needs_rendering"):
                del self.fields[name]
        if len(sources) > 1:
            del self.fields["name"]
        shown = [_shown(source) for source in sources]
        for name, field in self.fields.items():
            values = {settings[name] for settings in shown if name in settings}
            if len(values) == 1:
                self.initial[name] = values.pop()
            else:
                field.widget.attrs["placeholder"] = "Varies"

    def clean(self) -> None:
        if "freshness" in self.changed_data and self.cleaned_data.get("freshness", 1) is None:
            self.add_error("freshness", "Enter a number of hours.")
        for source in [] if self.errors else self.sources:
            try:
                check_config(source.family_id, self.settings_for(source)["config"])
            except ValueError as error:
                raise forms.ValidationError(str(error)) from None

    def settings_for(self, source: JobSource) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        settings = {n: v for n, v in changed.items() if n in _shown(source) and n != "name"}
        if "freshness" in settings:
            settings["freshness"] = timedelta(minutes=round(settings["freshness"] * 60))
        if "countries" in settings:
            settings["countries"] = settings["countries"].upper().replace(",", " ").split()
        config = dict(source.binding.config)
        for name in settings.keys() & IN_CONFIG:
            config[name] = settings.pop(name)
            if not config[name]:
                del config[name]
        return settings | {"config": config}

    @retried
    def apply(self, source: JobSource, *, by: Actor) -> None:
        if "name" in self.changed_data:
            rename_source(source, self.cleaned_data["name"], by=by)
        services.reconfigure(source, by=by, **self.settings_for(source))


def _shown(source: JobSource) -> dict[str, Any]:
    binding, config = source.binding, source.binding.config
    countries = config.get("countries") or []
    hours = binding.freshness / HOUR
    settings = {
        "name": source.name,
        "max_pages": binding.max_pages,
        "countries": ", ".join(countries) if isinstance(countries, list) else str(countries),
        "freshness": round(hours, 3) if hours % 1 else int(hours),
    }
    if source.family_id == adapters.PAGE:
        settings["selector"] = str(config.get("selector", ""))
        settings["use_sitemap"] = bool(config.get("use_sitemap"))
        settings["use_map"] = bool(config.get("use_map"))
        settings["needs_rendering"] = binding.needs_rendering
    return settings
