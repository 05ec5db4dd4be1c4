from observations.admin import ads, derived

__all__ = ["ads", "derived"]
