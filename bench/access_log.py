"""Made-up lines of a web server's access log, about as varied as real ones."""

import random
from collections.abc import Iterator
from pathlib import Path

AGENTS = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{0}.0.0.0 Safari/537.36",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.{1} Safari/605.1.15",
    "Mozilla/5.0 (X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    "curl/8.{1}.0",
)
PATHS = ("/", "/index.html", "/static/app.js", "/api/v1/orders/{}", "/api/v1/users/{}/profile", "/search?q=item{}", "/img/{}.png")


def access_lines(count: int, per_second: int = 100) -> Iterator[str]:
    noise = random.Random(1)
    visitors = [
        (".".join(str(noise.randrange(1, 255)) for _ in range(4)), noise.choice(AGENTS).format(noise.randrange(110, 130), noise.randrange(8)))
        for _ in range(5000)
    ]
    for number in range(count):
        address, agent = noise.choice(visitors)
        second = number // per_second
        time = f"{15 + second // 86400:02}/May/2026:{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02} +0000"
        request = f"{noise.choice(('GET', 'GET', 'GET', 'POST'))} {noise.choice(PATHS).format(noise.randrange(100000))} HTTP/1.1"
        status = noise.choice((200, 200, 200, 200, 304, 404))
        yield f'{address} - - [{time}] "{request}" {status} {noise.randrange(200, 50000)} "-" "{agent}"\n'


def write_access_log(path: Path, lines: int) -> None:
    with path.open("w") as log:
        log.writelines(access_lines(lines))
