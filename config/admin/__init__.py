from config.admin import shifts, tokens, users

__all__ = ["shifts", "tokens", "users"]
