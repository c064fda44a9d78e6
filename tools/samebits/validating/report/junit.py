"""A report as JUnit XML: a suite for each patch or model, and a test for each cell."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from samebits.validating.report import messages
from samebits.validating.report.model import Report


def render(report: Report) -> str:
    root = Element("testsuites", name=report.wheel.filename)
    for group in report.verdicts:
        suite = SubElement(root, "testsuite", name=group)
        properties = SubElement(suite, "properties")
        facts = {"format": report.format, "wheel_sha256": report.wheel.sha256}
        facts |= {"complete": report.complete, "devices": "; ".join(messages.devices(report))}
        for name, value in facts.items():
            SubElement(properties, "property", name=name, value=str(value))
        _add_tests(suite, report, group)
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode", xml_declaration=True)
    # A crash's last words may hold characters that XML cannot.
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "?", text) + "\n"


def _add_tests(suite: Element, report: Report, group: str) -> None:
    cells = [cell for cell in report.cells if cell.group == group]
    for cell in cells:
        test = SubElement(suite, "testcase", classname=group, name=cell.id)
        if cell.failed:
            failure = SubElement(test, "failure", type=cell.patched.status)
            failure.set("message", messages.failure(cell))
            failure.text = messages.rerun_command(report, cell)
    if any(case.needs_control for case in report.cases if case.group == group):
        test = SubElement(suite, "testcase", classname=group, name="control")
        if not any(cell.control_failed for cell in cells):
            # Another shard may hold the proof.
            tag = "skipped" if report.scope.shard else "failure"
            SubElement(test, tag, message=f"Unproven: {messages.UNPROVEN}")


def _count(element: Element) -> None:
    for name, tag in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")]:
        element.set(name, str(len(list(element.iter(tag)))))
