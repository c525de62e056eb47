import datetime
import os

import click

__version__ = "1.0.0"


def trimmed(ctx, param, value):
    return value and value.strip()


@click.group()
@click.version_option(__version__)
def main(): ...


@main.command()
@click.option("--item", "sku", required=True)
@click.option("--wrap", is_flag=True)
@click.option("--coupon")
@click.option("--note", callback=trimmed)
@click.option("--tag")
@click.option("--size", multiple=True, default=["s", "m"])
@click.option("--retries", type=int, default=3)
@click.option("--agent", default=f"shop/{__version__}")
@click.option("--day", default=datetime.date.today().isoformat())
@click.option("--shell", default=lambda: os.environ.get("SHELL", "sh"))
@click.option("--log", type=click.File("a"), default="-")
@click.option("--level", is_flag=False, flag_value="info", default="off")
@click.option("--sign/--no-sign", default=True, envvar="SHOP_SIGN")
def order(**values): ...


@main.command()
@click.option("--since")
def history(since): ...
