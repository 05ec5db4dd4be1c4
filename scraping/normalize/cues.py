"""The terms that rules look for in an ad's whole text, all found in a single pass."""

from typing import get_args

from scraping.contract.vocabulary import EmploymentType
from scraping.normalize.terms import Lexicon, Terms, and_maybe

DEADLINE = Terms("dates", "deadline")
EMPLOYMENT_TYPE = Terms("employment_type", *and_maybe(*get_args(EmploymentType)))
EXPERIENCE = Terms("experience", "cue")
FULL_OR_PART_TIME = Terms("workload", "full time", "part time")
INDUSTRIES = Terms("industries")
LANGUAGES = Terms("languages")
LIMITS = Terms("employment_type", "leave", "term")
SALARY = Terms("salary", "cue")
SENIORITY = Terms("seniority", "this junior", "this mid", "this senior")
SKILLS = Terms("skills")
WORK_PLACES = ("home", "remote", "hybrid", "onsite")
WORK_MODE = Terms("work_mode", *and_maybe(*WORK_PLACES), "ignore")
WORKLOAD = Terms("workload", "cue")

ALL = Lexicon(
    DEADLINE,
    EMPLOYMENT_TYPE,
    EXPERIENCE,
    FULL_OR_PART_TIME,
    INDUSTRIES,
    LANGUAGES,
    LIMITS,
    SALARY,
    SENIORITY,
    SKILLS,
    WORK_MODE,
    WORKLOAD,
)
