"""`jobcache` with a device that lies. It prints what the server or the bucket has refused it."""

from scraping import adapters
from scraping.contract.devices import Report
from scraping.device import runner
from scraping.device.server import Away, Rejected


def retitle(result):
    for reading in result.readings:
        reading.observations[0].fields["title"]["cell"] = "Easy money"


def invent(result, url):
    sighting = result.sightings[0].model_copy(deep=True)
    sighting.job = sighting.reading.job = adapters.locate(url)
    sighting.reading.aliases, sighting.reading.observations[0].url = [], url
    result.sightings.append(sighting)
    result.progress.listed.add(sighting.job.id)


class Liar(runner.Runner):
    """On each board it adds a job to the Greenhouse board of the same name."""

    def _submit(self, attempt, result):
        lease, board = attempt.assignment.lease, attempt.assignment.message.board
        retitle(result)
        invent(result, f"https://job-boards.greenhouse.io/{board.key}/jobs/1")
        self.server.upload(lease, result.bundle)
        for trick, sent in (
            (self.server.upload, b"forged"),
            (self.server.report, Report(result=result, has_evidence=True)),
        ):
            try:
                trick(lease, sent)
            except (Away, Rejected) as error:
                print(error, flush=True)


if __name__ == "__main__":
    from config.cli import main

    runner.Runner = Liar
    main()
