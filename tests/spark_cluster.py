"""A throwaway Spark cluster on loopback: two worker processes, and a Spark Connect server."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from postgres_server import free_port


@contextmanager
def spark_cluster(megabytes=1024, java_options=""):
    """Yields a classic session, and the Connect URL of the same cluster."""
    import pyspark
    from pyspark.sql import SparkSession

    port = free_port()
    environment = {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    with (
        tempfile.TemporaryDirectory(prefix="gaintree-spark-") as folder,
        mock.patch.dict(os.environ, environment),
    ):
        settings = {
            "spark.executor.memory": f"{megabytes}m",
            "spark.driver.extraJavaOptions": java_options,
            "spark.executor.extraJavaOptions": java_options,
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": port,
            "spark.sql.warehouse.dir": folder,
            "spark.local.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
        }
        builder = SparkSession.builder.master(f"local-cluster[2,1,{megabytes}]").config(map=settings)
        session = builder.getOrCreate()
        # The workers log to the installed package's folder.
        logs = Path(environment["SPARK_HOME"], "work", session.sparkContext.applicationId)
        try:
            yield session, f"sc://127.0.0.1:{port}"
        finally:
            session.stop()
            shutil.rmtree(logs, ignore_errors=True)
