"""What to install. The operator writes this folder: see src/airflow/dependencies/install-request.ts."""

import json
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Order:
    folder: Path
    deb: list[str]
    pip: list[str]
    pip_options: list[str]
    default_apt_sources: bool
    # Each form in which a password may turn up.
    secrets: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Order":
        order = json.loads((folder / "order.json").read_text())
        return cls(
            folder, order["deb"], order["pip"], order["pipOptions"], order["defaultAptSources"], order["secrets"]
        )

    def file(self, name: str) -> Path | None:
        path = self.folder / name
        return path if path.exists() else None

    def trust(self, name: str, scratch: Path) -> Path | None:
        """A bundle of the platform's CAs and those in the named file. None if the system's own will do."""
        platforms = Path(os.environ["SSL_CERT_FILE"]) if "SSL_CERT_FILE" in os.environ else None
        authorities = self.file(name)
        if not authorities:
            return platforms
        bundle = scratch / name
        usual = platforms or Path("/etc/ssl/certs/ca-certificates.crt")
        bundle.write_bytes(usual.read_bytes() + b"\n" + authorities.read_bytes())
        return bundle
