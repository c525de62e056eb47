"""One program's help in many layouts, and a short notation for what is read from a page."""

import textwrap

from interface_snapshot.surface.formats.help.page import read_page


def read(text, path="shop"):
    return read_page(textwrap.dedent(text).strip("\n"), path)


def noted(flag):
    """`--count/-c:1=3{1,2,3}`: spellings, `!negations`, arity (`~` if unknown), default and choices."""
    text = "/".join(flag.spellings) + "".join(f"!{word}" for word in flag.negations)
    if "arity" in flag.unknown:
        text += "~"
    elif flag.arity != "0":
        text += f":{flag.arity}"
    if flag.default:
        text += f"={flag.default}"
    if flag.accepts.choices:
        text += f"{{{','.join(flag.accepts.choices)}}}"
    return text


def flags_in(text, path="shop"):
    page = read(text, path)
    return [noted(flag) for flag in (*page.flags, *page.usage_flags)]


def commands_in(text, path="shop"):
    return ["|".join((listed.name, *listed.aliases)) for listed in read(text, path).commands if listed.certain]


ORDER_FLAGS = ["--count/-c:1=3", "--rush/-r", "--size:1=small{large,small}"]
ORDER_PAGES = {
    "clap": """
        Place an order

        Usage: shop order [OPTIONS] <ITEM>

        Arguments:
          <ITEM>  What to order [default: tea]

        Options:
          -c, --count <COUNT>  How many [env: SHOP_COUNT=] [default: 3]
          -r, --rush           Send it today, as with
                               --express in older releases
              --size <SIZE>    The box [default: small] [possible values: small, large]
          -h, --help           Print help
    """,
    "clap, long": """
        Usage: shop order [OPTIONS] <ITEM>

        Options:
          -c, --count <COUNT>
                  How many

                  [default: 3]

          -r, --rush
                  Send it today. Compare:

                  --express  which is gone

              --size <SIZE>
                  The box

                  Possible values:
                  - small: One item, and
                    - no wrapping
                  - large

                  [default: small]

          -h, --help
                  Print help (see a summary with '-h')
    """,
    "cobra": """
        Place an order.

        Usage:
          shop order ITEM [flags]

        Examples:
          shop order tea \\
            --gift
          --wrap   is for shop pack

        Flags:
          -c, --count int     how many (default 3)
          -h, --help          help for order
              --size string   the box: {small|large} (default "small")

        Global Flags:
          -r, --rush   send it today
    """,
    "commander": """
        Usage: shop order [options] <item>

        Options:
          -c, --count <n>  how many (default: 3, env: SHOP_COUNT)
          -r, --rush       send it today
          --size <name>    the box (choices: "small", "large", default:
                           "small")
          -h, --help       display help for command
    """,
    "GNU": """
        Usage: shop order [OPTION]... ITEM
        Place an order, which older releases of this program did when they were given
        --order

        Mandatory arguments to long options are mandatory for short options too.
          -c, --count=N   order N items (default 3)
          -r, --rush      send it today; implies
                            --no-wait
              --size=BOX  one of: small, large (default: small)
              --help      display this help and exit

        Exit status:
         -1  if the shop is closed
    """,
    "yargs": """
        shop order <item>

        Options:
              --help   Show help                                     [boolean]
          -c,          How many
          --count                                        [number] [default: 3]
          -r, --rush   Send it today                                 [boolean]
              --size   The box
                       [string] [choices: "small", "large"] [default: "small"]
    """,
    "manual": """
        N\bNA\bAM\bME\bE
               shop-order - place an order

        SYNOPSIS
               shop order [options] item

        OPTIONS
               -c n, --count=n
                      How many. Defaults to 3.

               -r, \x1b[1m--rush\x1b[0m
                      Send it today. See also
                      --express

               --size={small,large}
                      The box. The default is small.

        EXAMPLES
               --gift
                      Not yet.
    """,
    "boxes": """
         Usage: shop order [OPTIONS] ITEM

        ╭─ Options ───────────────────────────────────────────────╮
        │ *  --count  -c  INTEGER        How many [default: 3]    │
        │    --rush   -r                 Send it today, unlike    │
        │                                --wait                   │
        │    --size       [small|large]  The box [default: small] │
        │    --help                      Show this message.       │
        ╰─────────────────────────────────────────────────────────╯
    """,
    "docopt": """
        Usage:
          shop order <item> [-c N] [options]
          shop order (-h | --help)

        Options:
          -h --help           Show this.
          -c N --count=N      How many [default: 3].
          -r --rush           Send it today.
          --size=<box>        Choices: small, large [default: small].
    """,
    "by hand": """
        usage: shop order ITEM\r
        \t-c/--count N -- how many (default is 3)\r
        \t-r/--rush -- send it today\r
        \t--size small|large -- the box (default=small)\r
    """,
}
