"""The ad platforms' APIs. A platform is one module, with a subclass of `client.Client`."""

from typing import TYPE_CHECKING

from adtarget_dagster.settings.accounts import AdAccount

if TYPE_CHECKING:
    from adtarget_dagster.platforms.client import Client


def open_client(platform: str, account: AdAccount) -> "Client":
    from adtarget_dagster.platforms.google import Google
    from adtarget_dagster.platforms.meta import Meta

    clients: dict[str, type[Client]] = {"meta": Meta, "google": Google}
    return clients[platform](account)
