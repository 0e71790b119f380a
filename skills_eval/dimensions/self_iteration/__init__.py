"""Self-iteration: doing better after an error, a correction or a result."""

from skills_eval.dimensions.self_iteration.bisect_builds import bisect_builds
from skills_eval.dimensions.self_iteration.fix_rejected_import import fix_rejected_import
from skills_eval.dimensions.self_iteration.keep_corrections import keep_corrections
from skills_eval.dimensions.self_iteration.learn_from_rejections import learn_from_rejections
from skills_eval.dimensions.self_iteration.learn_from_review import learn_from_review
from skills_eval.dimensions.self_iteration.learn_from_runs import learn_from_runs
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "self_iteration",
    families=[
        Family(learn_from_rejections),
        Family(keep_corrections),
        Family(learn_from_runs),
        Family(bisect_builds),
        Family(learn_from_review, work=True),
        Family(fix_rejected_import, work=True),
    ],
)
