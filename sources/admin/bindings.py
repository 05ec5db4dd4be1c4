import json
from typing import Any

from django import forms
from django.contrib import admin
from django.core.validators import MaxValueValidator
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextareaWidget, UnfoldBooleanWidget

from config.admin.base import ReadOnlyAdmin
from config.templatetags.records import in_words
from config.views.pages import actor
from runs.shifts import wake
from sources import services
from sources.configs import check_config, read_config
from sources.models import Binding
from sources.views.forms import LONGEST_FRESHNESS

SETTINGS = ["freshness", "detail_freshness", "max_pages", "needs_rendering", "risk", "config"]


class ConfigField(forms.CharField):
    """Django's JSONField parses a refused text again to show it, and fails on some."""

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, dict) else value


class BindingForm(forms.ModelForm):  # type: ignore[type-arg]
    """The employer's token can be replaced or removed, and is never sent back to a browser."""

    config = ConfigField(
        required=False,
        help_text='The settings of its family, in JSON, as {"countries": ["CH"]}.',
        widget=UnfoldAdminTextareaWidget({"rows": 6, "spellcheck": "false"}),
    )
    new_token = forms.CharField(
        required=False,
        max_length=500,
        help_text="The employer's API token. Left empty, it stays as it is.",
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
    )
    remove_token = forms.BooleanField(required=False, widget=UnfoldBooleanWidget)

    class Meta:
        model = Binding
        fields = SETTINGS
        labels = {"max_pages": "Page limit", "needs_rendering": "Needs a browser"}
        help_texts = {
            "freshness": "The longest time between two reads of the listing, as 06:00:00.",
            "detail_freshness": "The same for each job's own page. Days come first: 7 00:00:00.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.fields.keys() & {"freshness", "detail_freshness"}:
            limit = MaxValueValidator(LONGEST_FRESHNESS, "It can be a year at most.")
            self.fields[name].validators.append(limit)

    def clean_config(self) -> dict[str, Any]:
        try:
            config = read_config(self.cleaned_data["config"] or "{}")
            check_config(self.instance.adapter_id, config)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        return config


@admin.register(Binding)
class BindingAdmin(ReadOnlyAdmin):
    about = "How each source is read, and how often."
    list_display = ["source", "adapter", "freshness", "max_pages", "risk", "next_read_at"]
    list_filter = ["source__family", "risk", "needs_rendering"]
    search_fields = ["source__url", "source__name"]
    readonly_fields = ["source", "adapter", "next_read_at", "has_token"]
    form = BindingForm

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("sources.change_binding")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        token = ["new_token", "remove_token"] if self.has_change_permission(request) else []
        return ["source", "adapter", "next_read_at", *SETTINGS, "has_token", *token]

    def save_model(self, request: HttpRequest, obj: Binding, form: Any, change: bool) -> None:
        changed = {name: form.cleaned_data[name] for name in form.changed_data if name in SETTINGS}
        if form.cleaned_data["new_token"] or form.cleaned_data["remove_token"]:
            changed["token"] = form.cleaned_data["new_token"]
        services.reconfigure(obj.source, by=actor(request), **changed)
        wake()

    def has_token(self, binding: Binding) -> str:
        return in_words(bool(binding.token))
