"""A CycloneDX bill of materials, made from the provenance and as reproducible as it is."""

import json
import uuid

from cyclonedx.model import HashAlgorithm, HashType
from cyclonedx.model.bom import Bom
from cyclonedx.model.component import Component, ComponentScope, ComponentType, Pedigree
from cyclonedx.model.license import DisjunctiveLicense
from cyclonedx.output.json import JsonV1Dot6
from packageurl import PackageURL

from samebits.base.toolchain.lock import name_version_build
from samebits.building.wheel.provenance import Claim, Provenance
from samebits.model.release.wheel_name import WheelName


def of_wheel(name: WheelName, provenance: Provenance) -> bytes:
    wheel = _on_pypi(name.distribution, provenance.version, "wheel")
    if not name.is_addon:
        wheel.pedigree = Pedigree(ancestors=[_original(name, provenance, "ancestor")])
    # Scanners look for vulnerable versions among the components, and not in a pedigree.
    parts = [_original(name, provenance, "original"), *map(_patch, provenance.patch_set.patches)]
    packages = provenance.toolchain.packages if provenance.toolchain else {}
    bom = Bom(
        components=[*parts, *(_tool(file, sha256) for file, sha256 in packages.items())],
        serial_number=uuid.uuid5(uuid.NAMESPACE_URL, name.filename + provenance.model_dump_json()),
    )
    bom.metadata.component = wheel
    bom.register_dependency(wheel, parts)
    document = json.loads(JsonV1Dot6(bom).output_as_string())
    del document["metadata"]["timestamp"]
    return (json.dumps(document, indent=2, sort_keys=True) + "\n").encode()


def _on_pypi(name: str, version: str, reference: str) -> Component:
    purl = PackageURL("pypi", name=name, version=version)
    return Component(name=name, version=version, purl=purl, bom_ref=reference)


def _original(name: WheelName, provenance: Provenance, reference: str) -> Component:
    name = provenance.stock.name if provenance.stock else name
    original = _on_pypi(name.distribution, name.version.public, reference)
    original.licenses.add(DisjunctiveLicense(id="Apache-2.0"))
    if provenance.stock_wheel:
        original.hashes.add(_sha256(provenance.stock_wheel.sha256))
    if provenance.source:
        original.description = f"Built from the commit {provenance.source.commit}"
    return original


def _patch(claim: Claim) -> Component:
    return Component(
        name=claim.name,
        group="samebits",
        description=", ".join(claim.ops) or None,
        hashes=[_sha256(claim.digest)],
        bom_ref=f"patch:{claim.name}",
    )


def _tool(file: str, sha256: str) -> Component:
    name, version, build = name_version_build(file)
    qualifiers = {"build": build, "channel": "conda-forge"}
    return Component(
        name=name,
        version=version,
        type=ComponentType.APPLICATION,
        scope=ComponentScope.EXCLUDED,  # It built the wheel, and is not in it.
        purl=PackageURL("conda", name=name, version=version, qualifiers=qualifiers),
        hashes=[_sha256(sha256)],
        bom_ref=f"tool:{file}",
    )


def _sha256(digest: str) -> HashType:
    return HashType(alg=HashAlgorithm.SHA_256, content=digest)
