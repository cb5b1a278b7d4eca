schema_version: '1.0'
blueprint_id: {{ blueprint_id }}
name: {{ yaml.name }}
goal: {{ yaml.goal }}
project_type: custom
quality_level: {{ quality_level }}
allowed_stack: {{ yaml.stack }}
required_pages: []
required_api_routes: []
required_files:
{% for file in required_files %}
- {{ file }}
{% endfor %}
allowed_change_scopes:
- task_id: TASK-001
  allowed_files: {{ yaml.roots }}
forbidden:
{% for path in forbidden_changes %}
- {{ path }}
{% endfor %}
