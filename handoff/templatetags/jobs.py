"""The top bar's link to the jobs."""

from django import template

from handoff.queries import jobs

register = template.Library()
register.inclusion_tag("site/jobs_link.html", name="jobs_link")(jobs.needing_a_look)
