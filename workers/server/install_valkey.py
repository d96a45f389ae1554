"""Install conda-forge's Valkey into the cache folder named on the command line. Needs no root."""

import asyncio
import shutil
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from mindbus.errors import describe


async def install_valkey(cache_dir: Path) -> None:
    prefix, downloads = cache_dir / "valkey", cache_dir / "valkey-downloads"
    shutil.rmtree(prefix, ignore_errors=True)
    packages = await solve(
        ["conda-forge"],
        ["valkey-server >=8"],
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(packages, target_prefix=prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)
    (prefix / "complete").touch()


if __name__ == "__main__":
    try:
        asyncio.run(install_valkey(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(describe(error))
