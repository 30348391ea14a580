-- One row for each segment and first finding, with its campaigns. Reads customer_segments.
{% with segments = "customer_segments" %}{% include "surveys/report/survey_segments.sql" %}{% endwith %}
