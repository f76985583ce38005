import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A check that cannot run on this platform is listed as skipped. In CI, that is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"not run, which CI does not allow: {report.longrepr}"
    return report
