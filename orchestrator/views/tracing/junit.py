"""A run's tag and requirements as a JUnit file."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...ledger.state import RunState
from .cases import Result, cases_of

ELEMENTS: dict[Result, str] = {"passed": "system-out", "failed": "failure", "open": "skipped"}
NOT_XML = re.compile("[\ufffe\uffff]")
"""Control characters are gone already."""


def junit_report(state: RunState) -> str:
    cases = cases_of(state)
    counts = Counter(case.result for case in cases)
    totals = {"tests": len(cases), "failures": counts["failed"], "errors": 0, "skipped": counts["open"]}
    about = {"name": "countersign"} | {name: str(count) for name, count in totals.items()}
    suites = Element("testsuites", about)
    suite = SubElement(suites, "testsuite", about, time=f"{state.seconds:.1f}")
    for case in cases:
        element = SubElement(suite, "testcase", classname="countersign", name=case.name)
        message = {} if case.result == "passed" else {"message": case.reasons[0]}
        # GitLab shows the text, and other readers the message.
        SubElement(element, ELEMENTS[case.result], message).text = "\n".join(case.reasons)
    indent(suites)
    return NOT_XML.sub("", tostring(suites, "unicode")).encode("ascii", "xmlcharrefreplace").decode() + "\n"
