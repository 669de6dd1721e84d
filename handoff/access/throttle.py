"""Failed logins are counted in the database, so that all web processes share the count."""

from datetime import timedelta

from django.db.models.functions import Now

from handoff.access.accounts import digest
from handoff.models.access import LoginAttempt

WINDOW = timedelta(minutes=15)
# The limit for a name alone is high, so that one stranger cannot lock its owner out.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 5, 30, 100


def admit(name: str, address: str) -> bool:
    """The attempt is written before it is counted, so simultaneous ones cannot all slip in."""
    LoginAttempt.objects.filter(made__lt=Now() - WINDOW).delete()
    attempt = LoginAttempt.objects.create(name=digest(name), address=address, made=Now())
    by_name = LoginAttempt.objects.filter(name=attempt.name)
    if (
        by_name.filter(address=address).count() > PER_NAME_AND_ADDRESS
        or LoginAttempt.objects.filter(address=address).count() > PER_ADDRESS
        or by_name.count() > PER_NAME
    ):
        attempt.delete()
        return False
    return True


def forgive(name: str, address: str) -> None:
    LoginAttempt.objects.filter(name=digest(name), address=address).delete()
