"""Django's users and groups, in the console's look and in its log of actions."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from unfold import forms
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from config.admin.base import Admin
from config.views.pages import actor
from sources.audit import record

admin.site.unregister([User, Group])


class RecordedAdmin(Admin):
    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        record(actor(request), f"add {self.opts.verbose_name}", obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        entry = super().log_change(request, obj, message)
        action = f"change {self.opts.verbose_name}"
        record(actor(request), action, obj, what=entry.get_change_message())
        return entry

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for obj in queryset:
            record(actor(request), f"delete {self.opts.verbose_name}", obj)
        return super().log_deletions(request, queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would also list each membership and permission, by its number."""
        _, *rest = super().get_deleted_objects(objs, request)
        return [str(obj) for obj in objs], *rest


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, RecordedAdmin):  # type: ignore[type-arg]
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "groups")}),)
    list_display = ("username", "member_of", "is_superuser", "is_active", "last_login")
    filter_horizontal = ("user_permissions",)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            help_text = "Viewers only look. Operators run the sources."
            return db_field.formfield(
                widget=UnfoldAdminCheckboxSelectMultipleWidget, help_text=help_text
            )
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff |= not change  # the console is all that a user can log in to
        super().save_model(request, obj, form, change)

    def member_of(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, RecordedAdmin):
    compressed_fields = False  # the two lists of permissions need the whole width
    list_display = ("name", "members")
    list_filter = (("user", admin.RelatedOnlyFieldListFilter),)

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("user_set")

    def members(self, group: Group) -> str:
        return ", ".join(sorted(user.username for user in group.user_set.all()))
