"""An S3 server on loopback, and the ways in which a bucket fails."""

import logging
from contextlib import contextmanager
from threading import Event, Thread
from uuid import uuid4

KEY_ID, SECRET = "AKIATESTTESTTESTTEST", "not-a-real-secret-of-any-bucket"


class Bucket:
    """Give `env` to a process, or call `use` for this one. It does not check signatures."""

    folder = "evidence"

    def __init__(self):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends
        from moto.server import create_backend_app

        self.name = f"jobcache-{uuid4().hex}"
        self.endpoint = ""
        self.requests = 0
        self._s3 = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self._app = create_backend_app("s3")
        self._answers, self._is_failing = Event(), False
        self.bring_back()

    def __call__(self, environ, start_response):
        self.requests += 1
        if not self._answers.is_set() or self._is_failing:
            self._answers.wait()
            start_response("503 Service Unavailable", [("Content-Length", "0")])
            return []
        return self._app(environ, start_response)

    @property
    def env(self):
        return {
            "JOBCACHE_EVIDENCE_URL": f"s3://{self.name}/{self.folder}",
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            # Nothing of the developer's, and no request to anything but this server.
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": self.endpoint.removeprefix("http://"),
        }

    def use(self, settings, monkeypatch):
        """Keep this process's evidence here."""
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)
        options = {"bucket_name": self.name, "location": self.folder}
        storage = {"BACKEND": "observations.bucket.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": storage}

    def objects(self):
        """Each bundle, by the name that the store has for it."""
        keys = self._s3.get_bucket(self.name).keys
        return {key.removeprefix(f"{self.folder}/"): keys[key].value for key in list(keys)}

    def delete(self):
        """With all that it holds."""
        if self.name in self._s3.buckets:
            self._s3.get_bucket(self.name).keys.clear()
            self._s3.delete_bucket(self.name)

    def fail(self):
        """Answer 503, and keep what it holds."""
        self._is_failing = True

    def hang(self):
        """Take connections, and never answer."""
        self._answers.clear()

    def bring_back(self):
        """Empty, if it was deleted."""
        if self.name not in self._s3.buckets:
            self._s3.create_bucket(self.name, "us-east-1")
        self._is_failing = False
        self._answers.set()


@contextmanager
def serving_bucket():
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    bucket = Bucket()
    server = make_server("127.0.0.1", 0, bucket, threaded=True)
    bucket.endpoint = f"http://127.0.0.1:{server.port}"
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield bucket
    finally:
        bucket.bring_back()
        server.shutdown()
        bucket.delete()
