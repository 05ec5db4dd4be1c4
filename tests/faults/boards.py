"""Boards that change, remember their past, and answer as their family does."""

import json
import math
import time
from collections import defaultdict

from scraping.fake import boards as vendors
from scraping.fake import payloads
from scraping.fake.payloads import FakeJob
from tests.support.factories import FRENCH, GERMAN
from tests.support.internet import Reply

PAGE = 4
# Two pages at most, and new jobs come last. Then a shifting list cannot hide a job twice in a row,
# which no reader could tell from its withdrawal.
FEWEST_JOBS, MOST_JOBS = 2, 2 * PAGE
MOST_WITHDRAWN = 8  # fewer than a held drop
TRADES = ("Koch", "Polymechanikerin", "Juristin", "Gärtner", "Pflegefachmann", "Buchhalterin")
CITIES = ("Zürich", "Bern", "Basel", "Luzern", "Chur")
NOT_FOUND = Reply(b"Not found", 404)


def job_at(number, revision):
    """Every edit changes the title, so every listing shows it, and the title names the version."""
    trade, turn = TRADES[number % len(TRADES)], number + revision
    terms = f"<p>Pensum {50 + 10 * (turn % 5)}%. CHF {70 + turn % 30}'000 / Jahr.</p>"
    return FakeJob(
        id=number,
        title=f"{trade} (Ref. {number}.{revision})",
        text=(GERMAN if number % 4 else FRENCH) * 3 + terms,
        city=CITIES[turn % len(CITIES)],
        hybrid=turn % 3 == 0,
    )


class Board:
    crawl_delay = 0

    def __init__(self, number):
        self.number, self.key = number, f"firma{number}"
        self.revisions = {}  # of each job that it ever had
        self.listed = []
        self.absences = defaultdict(list)  # by job: [from, until]

    def __repr__(self):
        return self.url

    @property
    def jobs(self):
        return [job_at(number, self.revisions[number]) for number in self.listed]

    def publish(self):
        number = 1000 * (self.number + 10) + len(self.revisions)
        self.revisions[number] = 1
        self.listed.append(number)

    def change(self, random):
        withdrawn = [number for number in self.revisions if number not in self.listed]
        has_room = len(self.listed) < MOST_JOBS
        # None goes a second time: a job that flickers in step with its readers belies one of them.
        steady = [number for number in self.listed if not self.absences[number]]
        match random.choice(["publish", "edit", "withdraw", "withdraw", "bring back"]):
            case "publish" if has_room:
                self.publish()
            case "withdraw" if len(steady) > FEWEST_JOBS and len(withdrawn) < MOST_WITHDRAWN:
                self.listed.remove(number := random.choice(steady))
                self.absences[number].append([time.time(), math.inf])
            case "bring back" if has_room and withdrawn:
                self.bring_back(random.choice(withdrawn))
            case _:
                self.revisions[random.choice(self.listed)] += 1

    def bring_back(self, number):
        self.listed.append(number)
        self.absences[number][-1][1] = time.time()

    def was_absent(self, number, since, until):
        return any(start <= until and since <= end for start, end in self.absences[number])

    def showing(self, revisions):
        """This board as it would be with these jobs on it, and no others."""
        board = type(self)(self.number)
        board.revisions, board.listed = dict(revisions), list(revisions)
        return board

    def job(self, number):
        return next((job for job in self.jobs if str(job.id) == number), None)


class Whole(Board):
    """One response holds every ad."""

    @property
    def url(self):
        return self.address.format(self.key)

    def answer(self, request):
        found = vendors.answer(request.url, {self.url: self.jobs})
        return Reply(found[2], headers={"Content-Type": found[1]}) if found else NOT_FOUND


class Greenhouse(Whole):
    address, limit = "https://job-boards.greenhouse.io/{}", "greenhouse.io"


class Lever(Whole):
    address, limit = "https://jobs.lever.co/{}", "lever.co"


class Ashby(Whole):
    address, limit = "https://jobs.ashbyhq.com/{}", "ashbyhq.com"


class Recruitee(Whole):
    address, limit = "https://{}.recruitee.com", "recruitee.com"


class ListThenDetail(Board):
    def bring_back(self, number):
        # Else a job whose page was gone only between two listings would wait for its weekly look.
        self.revisions[number] += 1
        super().bring_back(number)


class SmartRecruiters(ListThenDetail):
    limit = "smartrecruiters.com"

    @property
    def url(self):
        return f"https://jobs.smartrecruiters.com/{self.key}"

    def answer(self, request):
        if (last := request.url.path.rpartition("/")[2]) != "postings":
            job = self.job(last)
            return Reply(payloads.smartrecruiters(self.key, job)) if job else NOT_FOUND
        page = self.jobs[int(request.url.params["offset"]) :][:PAGE]
        rows = [payloads.smartrecruiters_row(self.key, job) for job in page]
        return Reply({"totalFound": len(self.listed), "content": rows})


class Workday(ListThenDetail):
    @property
    def limit(self):
        return f"wd{self.number % 3 + 1}.myworkdayjobs.com"

    @property
    def url(self):
        return f"https://{self.key}.{self.limit}/jobs"

    def answer(self, request):
        if request.method == "POST":
            offset = json.loads(request.content)["offset"]
            rows = [
                {"title": job.title, "externalPath": f"/job/Schweiz/Stelle_R{job.id}"}
                for job in self.jobs[offset:][:PAGE]
            ]
            return Reply({"total": 0 if offset else len(self.listed), "jobPostings": rows})
        if not (job := self.job(request.url.path.rpartition("_R")[2])):
            return Reply({"errorCode": "S21"}, 404)
        info = {"title": job.title, "jobDescription": job.text, "location": job.city}
        return Reply({"jobPostingInfo": info, "hiringOrganization": {"name": job.company}})


class BambooHR(ListThenDetail):
    """The employer's name takes a request of its own."""

    limit = "bamboohr.com"

    @property
    def url(self):
        return f"https://{self.key}.bamboohr.com/careers"

    def answer(self, request):
        match request.url.path.strip("/").split("/"):
            case ["careers", "list"]:
                rows = [{"id": job.id, "jobOpeningName": job.title} for job in self.jobs]
                return Reply({"meta": {"totalCount": len(rows)}, "result": rows})
            case ["careers", "company-info"]:
                return Reply({"result": {"name": FakeJob.company}})
            case ["careers", number, "detail"] if job := self.job(number):
                opening = {
                    "jobOpeningName": job.title,
                    "description": job.text,
                    "location": {"city": job.city},
                }
                return Reply({"result": {"jobOpening": opening}})
        return NOT_FOUND


class CareersSite(ListThenDetail):
    """HTML on a host of its own, with a pager that states no total."""

    @property
    def limit(self):
        return f"{self.key}.ch"

    @property
    def url(self):
        return f"https://{self.limit}/jobs"

    def answer(self, request):
        if request.url.path == "/robots.txt":
            return Reply(f"User-agent: *\nCrawl-delay: {self.crawl_delay}\n".encode())
        if request.url.path == "/jobs":
            return self._listing(int(request.url.params.get("page", 1)))
        job = self.job(request.url.path.removeprefix("/jobs/"))
        return self._ad(job) if job else NOT_FOUND

    def _listing(self, page):
        jobs = self.jobs[(page - 1) * PAGE :]
        rows = "".join(f'<li><a href="/jobs/{job.id}">{job.title}</a></li>' for job in jobs[:PAGE])
        pager = f'<a rel="next" href="/jobs?page={page + 1}">Weiter</a>' if jobs[PAGE:] else ""
        body = f"<title>Offene Stellen</title><h1>Offene Stellen</h1><ul>{rows}</ul>{pager}"
        return Reply(body) if jobs else NOT_FOUND

    def _ad(self, job):
        posting = {
            "@context": "https://schema.org",
            "@type": "JobPosting",
            "title": job.title,
            "description": job.text,
            "hiringOrganization": {"name": f"Firma {self.number} AG"},
            "jobLocation": {"address": {"addressLocality": job.city, "addressCountry": "CH"}},
        }
        script = f'<script type="application/ld+json">{json.dumps(posting)}</script>'
        return Reply(f"<title>{job.title}</title>{script}<main><h1>{job.title}</h1>{job.text}")


class SlowCareersSite(CareersSite):
    crawl_delay = 1


FAMILIES = (
    *(Greenhouse, Lever, Ashby, Recruitee) * 2,
    *(SmartRecruiters, Workday, Workday, BambooHR),
    *(CareersSite, CareersSite, CareersSite, SlowCareersSite) * 2,
)


def some_boards(count, random):
    boards = [FAMILIES[number % len(FAMILIES)](number) for number in range(count)]
    for board in boards:
        for _ in range(random.randint(3, 6)):
            board.publish()
    return boards
