from handoff.models import access, judge, live, mappings, reviews  # noqa: F401
from handoff.models.chains import Call as Call
from handoff.models.chains import Chain as Chain
from handoff.models.chains import CheckList as CheckList
from handoff.models.chains import Verdict as Verdict
from handoff.models.experiments import Experiment as Experiment
from handoff.models.experiments import ScoringRun as ScoringRun
from handoff.models.experiments import slug_of as slug_of
from handoff.models.jobs import Job as Job
from handoff.models.uploads import Blob as Blob
from handoff.models.uploads import BlobChunk as BlobChunk
from handoff.models.uploads import Upload as Upload
from handoff.models.uploads import UploadedFile as UploadedFile
