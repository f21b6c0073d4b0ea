"""What to install. The operator writes this folder: see src/airflow/dependencies/install-request.ts."""

import json
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class InstallRequest:
    folder: Path
    deb: list[str]
    pip: list[str]
    pip_options: list[str]
    default_apt_sources: bool
    # Every encoding in which a password may appear.
    secrets: list[str]
    # The name of a requirements file.
    requirements: str | None

    @classmethod
    def read(cls, folder: Path) -> "InstallRequest":
        # The file's name counts in the build's fingerprint: renaming it would rebuild every image.
        fields = json.loads((folder / "order.json").read_text())
        return cls(
            folder=folder,
            deb=fields["deb"],
            pip=fields["pip"],
            pip_options=fields["pipOptions"],
            default_apt_sources=fields["defaultAptSources"],
            secrets=fields["secrets"],
            requirements=fields.get("requirements", {}).get("main"),
        )

    def pip_arguments(self, scratch: Path) -> list[str]:
        """What to install. The requirements files get their own names back, since they name each other."""
        if not self.requirements:
            return self.pip
        folder = scratch / "requirements"
        for path, text in json.loads((self.folder / "requirements.json").read_bytes()):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        return [*self.pip, f"--requirement={folder / self.requirements}"]

    def file(self, name: str) -> Path | None:
        path = self.folder / name
        return path if path.exists() else None

    def ca_bundle(self, name: str, scratch: Path) -> Path | None:
        """A bundle of the platform's CAs and those in the named file. None if the system's own will do."""
        platform_bundle = Path(os.environ["SSL_CERT_FILE"]) if "SSL_CERT_FILE" in os.environ else None
        authorities = self.file(name)
        if not authorities:
            return platform_bundle
        bundle = scratch / name
        base_bundle = platform_bundle or Path("/etc/ssl/certs/ca-certificates.crt")
        bundle.write_bytes(base_bundle.read_bytes() + b"\n" + authorities.read_bytes())
        return bundle
