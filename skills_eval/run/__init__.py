"""One evaluation from end to end: plan, schedule, play, grade and assemble."""
