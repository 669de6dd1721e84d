"""`rediss://`, against a Redis whose certificate is its own and names `localhost` alone."""

import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from handoff.jobs.broker import verifying
from tests.chains import as_lines, chain
from tests.faults.services import Redis, certify_localhost, free_port
from tests.processes import wait_for


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Fills in `{port}` and `{ca}`."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    certify_localhost(folder)
    files = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
    redis = Redis(folder, "--tls-port", port, *files.split())
    redis.start()
    yield lambda url: url.format(port=port, ca=folder / "cert.pem")
    redis.stop()


@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("rediss://localhost:{port}/0", "self.signed"),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}", "mismatch"),
        ("rediss://localhost:{port}/0?ssl_ca_certs={ca}", None),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={ca}&ssl_check_hostname=false", None),
        ("rediss://127.0.0.1:{port}/0?ssl_cert_reqs=none", None),
    ],
)
def test_the_certificate_and_its_name_are_verified_unless_waived(address, url, refusal):
    with Connection(verifying(address(url))) as connection:
        if refusal:
            with pytest.raises(OperationalError, match=refusal):
                connection.ensure_connection(max_retries=0)
        else:
            assert connection.default_channel.client.ping()


def test_a_worker_says_why_it_does_not_trust_redis_and_takes_no_job(product, address):
    product.env["REDIS_URL"] = address("rediss://localhost:{port}/0")
    distrustful, server = product.start("worker"), product.serve()
    upload = f"/api/v1/uploads/{server.send(as_lines([chain()]))}/"
    for process in (server.process, distrustful):
        wait_for(lambda log=process.log: "certificate verify failed" in log.read_text())
    assert server.http.get("/readyz").json()["workers"] == 0
    assert server.http.get(upload).json()["status"] == "queued"
    product.start("worker", REDIS_URL=address("rediss://localhost:{port}/0?ssl_ca_certs={ca}"))
    assert server.finished(upload)["status"] == "done"
