"""Brokers that are down, restart, lose events, or want TLS and a login."""

import os
import struct
import subprocess

import pytest

from photolore.errors import BrokerError, UsageError
from photolore.streams.connection import BrokerUnavailable, Connection
from tests.kafka_broker import Broker
from tests.workers import PATIENCE, Outsider, eventually

PASSWORD = "correct-horse-battery"


@pytest.mark.kafka
def test_a_broker_that_is_down_or_restarts_costs_nothing(serve, concepts, tmp_path):
    broker = Broker(tmp_path / "kafka")
    outsider = Outsider(broker.address, "photos")
    worker = serve(*outsider.options, "--vocabulary", concepts)
    eventually(lambda: "cannot reach Kafka" in (worker.status().get("problem") or ""))
    label = {"id": "a", "concepts": ["dog"]}
    assert (worker.ask("/ready")[0], worker.ask("/learn", label)[0]) == (503, 503)
    with broker:
        assert worker.ready().ask("/learn", label)[0] == 200
        outsider.send("unlabeled", [{"id": "before"}])
        broker.kill()
        eventually(lambda: worker.status()["problem"])
        assert worker.ask("/annotate", {"id": "meanwhile"})[0] == 200
        broker.start()
        outsider.send("unlabeled", [{"id": "after"}])
        outsider.send("labeled", [label | {"id": "b"}])
        outsider.annotations_of("before", "after")
        eventually(lambda: worker.status()["photos"] == 2)
        broker.kill()
        worker.terminate()
    assert "Traceback" not in worker.log


@pytest.mark.kafka
def test_workers_notice_a_log_that_was_cut_even_once_it_has_grown_again(serve, concepts, tmp_path):
    def learn(worker, *ids):
        labels = [{"id": one, "concepts": ["dog"]} for one in ids]
        eventually(lambda: worker.ask("/learn?wait", labels)[0] == 200)

    with Broker(tmp_path / "kafka") as broker:
        options = ["--broker", broker.address, "--vocabulary", concepts, "--partitions", 1]
        running, stopped = (serve(*options, name=name) for name in ("running", "stopped"))
        learn(running.ready(), "kept")
        [log] = broker.data.glob("*/photos.examples-0/*.log")
        size = log.stat().st_size
        learn(stopped.ready(), "lost", "lost too")
        eventually(lambda: running.status()["photos"] == 3)
        stopped.terminate()
        broker.kill()  # as a power cut would, with one replica
        os.truncate(log, size)
        broker.start()
        eventually(lambda: "Kafka has lost events that this worker had read, so" in running.log)
        learn(running.ready(), "a", "b", "c", "d")
        assert stopped.start().ready().status()["photos"] == 5
        assert stopped.status()["fingerprint"] == running.status()["fingerprint"]
        assert all(any(one.state.glob("set-aside-*")) for one in (running, stopped))
        broker.kill()


@pytest.mark.kafka
def test_a_compacted_topic_that_has_had_transactions_is_read(serve, concepts, tmp_path):
    def has_an_empty_control_batch():
        outsider.send("reference", [{"id": "later"}])  # A segment rolls only on an append.
        data, at = min(broker.data.glob("*/photos.reference-0/*.log")).read_bytes(), 0
        while at + 61 <= len(data):
            length, attributes, records = struct.unpack_from(">8xi9xh34xi", data, at)
            if attributes & 0x20 and not records:
                return True
            at += 12 + length

    with Broker(tmp_path / "kafka", {"log.cleaner.backoff.ms": 100}) as broker:
        outsider = Outsider(broker.address, "photos")
        eager = {"segment_ms": 100, "min_cleanable_dirty_ratio": 0, "delete_retention_ms": 0}
        outsider.create("reference", cleanup_policy="compact", **eager)
        careful = outsider.producer(transactional_id="careful")
        careful.init_transactions(PATIENCE)
        careful.begin_transaction()
        outsider.send("reference", [{"id": "later"}], careful)
        outsider.producer(transactional_id="careful").init_transactions(PATIENCE)  # aborts it
        eventually(has_an_empty_control_batch)
        worker = serve(*outsider.options, "--vocabulary", concepts).ready()
        assert worker.status()["references"] == 1
        broker.kill()


@pytest.fixture
def secured(tmp_path):
    key, certificate, both = (tmp_path / f"{name}.pem" for name in ("key", "certificate", "both"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext"
    names = "subjectAltName=IP:127.0.0.1"
    command = [*request.split(), names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    users = (
        f'org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="{PASSWORD}"'
    )
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificate,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": users + ";",
    }
    with Broker(tmp_path / "kafka", properties, listeners=["SASL_SSL", "SSL"]) as broker:
        yield broker, certificate, key


@pytest.mark.kafka
async def test_photos_pass_through_sasl_and_tls(secured, serve, concepts):
    broker, certificate, key = secured
    address, outsider = broker.addresses["SASL_SSL"], Outsider(broker.address, "photos")
    worker = serve(
        *("--broker", address, "--tls-ca", certificate, "--sasl-username", "ada"),
        *("--vocabulary", concepts),
        env=os.environ | {"PHOTOLORE_SASL_PASSWORD": PASSWORD},
    ).ready()
    outsider.send("labeled", [{"id": "a", "concepts": ["dog"]}])
    outsider.send("unlabeled", [{"id": "p", "tags": ["sky"]}])
    assert outsider.annotations_of("p")["p"]["concepts"][0]["id"] == "sky"
    eventually(lambda: worker.status()["photos"] == 1)
    assert PASSWORD not in str(worker.status()) + worker.log

    login = {"sasl_username": "ada", "sasl_password": "wrong-" + PASSWORD}
    with pytest.raises(BrokerError, match="refused the PLAIN login of 'ada'") as refusal:
        (await Connection(address, tls_ca=certificate, **login).open_socket()).close()
    assert PASSWORD not in str(refusal.value)
    with pytest.raises(BrokerError, match=r"not trusted.*--tls-ca"):
        (await Connection(address, tls=True, **login).open_socket()).close()
    with pytest.raises(BrokerUnavailable, match="TLS or SASL"):
        (await Connection(address).open_socket()).close()
    mutual = broker.addresses["SSL"]
    (
        await Connection(
            mutual, tls_ca=certificate, tls_cert=certificate, tls_key=key
        ).open_socket()
    ).close()
    with pytest.raises(BrokerUnavailable):
        (await Connection(mutual, tls_ca=certificate).open_socket()).close()


def test_secrets_stay_out_of_a_connections_text():
    secrets = {"sasl_password": PASSWORD, "tls_key_password": PASSWORD}
    assert PASSWORD not in repr(Connection("localhost:9092", sasl_username="ada", **secrets))
    with pytest.raises(UsageError) as refusal:
        Connection(f"ada:{PASSWORD}@localhost:9092")
    assert PASSWORD not in str(refusal.value)


def test_a_password_leaves_this_machine_in_the_clear_only_if_that_is_asked_for():
    login, far = {"sasl_username": "ada", "sasl_password": PASSWORD}, "kafka.invalid"
    with pytest.raises(UsageError, match=r"kafka.invalid in the clear.*--tls.*--sasl-plaintext"):
        Connection(f"localhost,{far}:9092", **login)
    near = Connection("localhost:9092,127.0.0.1:9092,[::1]:9092", **login)
    with pytest.raises(UsageError, match="in the clear"):
        near.check_host(far)  # as when the cluster names it as one of its brokers
    for safe in ({"tls": True}, {"sasl_mechanism": "SCRAM-SHA-256"}, {"sasl_plaintext": True}):
        assert Connection(far, **login, **safe).security["security_protocol"].startswith("SASL")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"broker": "http://localhost:9092"}, "HOST:PORT"),
        ({"broker": "localhost:99999"}, "HOST:PORT"),
        ({"prefix": "my photos"}, "may hold only"),
        ({"sasl_username": "ada"}, "needs both"),
        ({"tls_ca": __file__}, "must be PEM"),
    ],
)
def test_a_wrong_setting_is_named(fields, message):
    with pytest.raises(UsageError, match=message):
        assert Connection(**{"broker": "localhost:9092"} | fields).security
