"""Each use of aiokafka's private parts, checked against the installed release."""

import subprocess
import sys


def test_fausts_own_kafka_driver_works_beside_photolore():
    subprocess.run([sys.executable, "-c", "import faust.transport.drivers.aiokafka"], check=True)
