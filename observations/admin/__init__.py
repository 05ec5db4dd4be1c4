from observations.admin import ads, derived, upkeep

__all__ = ["ads", "derived", "upkeep"]
