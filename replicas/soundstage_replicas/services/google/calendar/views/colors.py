"""Google's palettes."""

FOREGROUND = "#1d1d1d"


def _palette(backgrounds: str) -> dict[str, str]:
    return {str(color_id): color for color_id, color in enumerate(backgrounds.split(), start=1)}


CALENDAR_COLORS = _palette(
    """#ac725e #d06b64 #f83a22 #fa573c #ff7537 #ffad46 #42d692 #16a765 #7bd148 #b3dc6c #fbe983 #fad165
    #92e1c0 #9fe1e7 #9fc6e7 #4986e7 #9a9cff #b99aff #c2c2c2 #cabdbf #cca6ac #f691b2 #cd74e6 #a47ae2"""
)
EVENT_COLORS = _palette("#a4bdfc #7ae7bf #dbadff #ff887c #fbd75b #ffb878 #46d6db #e1e1e1 #5484ed #51b749 #dc2127")


def nearest_calendar_color(background: str) -> str:
    def distance(color_id: str) -> int:
        channels = zip(bytes.fromhex(CALENDAR_COLORS[color_id][1:]), bytes.fromhex(background[1:]), strict=True)
        return sum((ours - theirs) ** 2 for ours, theirs in channels)

    return min(CALENDAR_COLORS, key=distance)
