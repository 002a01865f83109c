"""Convert between datetimes and the store's times, which are microseconds since 1970."""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(moment: datetime) -> int:
    """Return the time of `moment`, which is taken as UTC if it has no zone."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


def to_datetime(time: int) -> datetime:
    return EPOCH + timedelta(microseconds=time)


def iso_time(time: int) -> str:
    return to_datetime(time).isoformat().replace("+00:00", "Z")
