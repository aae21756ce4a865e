"""What a repository supplies where the user names no check or no image."""

from collections.abc import Callable

from ...sandboxes.git import Repository
from ...sandboxes.languages import recipe_for
from .settings import Settings
from .start_commit import start_of


def discover(
    settings: Settings, repository: Repository, say: Callable[[str], None], base: str | None = None
) -> Settings:
    """Tell what is chosen, and add the check: without one, a job could break the tests that are there."""
    needs_a_check = not settings.checks and settings.kind != "research"
    needs_an_image = settings.image is None and settings.sandbox != "local"
    if not (needs_a_check or needs_an_image):
        return settings
    recipe = recipe_for(repository, base or start_of(settings, repository).commit)
    if needs_an_image:
        say(f"No --image was given, so the image is {recipe.image}")
        if recipe.setup and not settings.setup:
            say(f"No --setup was given, so the set-up is: {recipe.setup}")
    if not needs_a_check:
        return settings
    if check := recipe.check_for(network=settings.network or settings.sandbox == "local"):
        say(f"No --check was given, so the check is this repository's test command: {check}")
        return settings.model_copy(update={"checks": (check,)})
    say("No --check was given, and no test command was found.")
    return settings
