schema_version: '1.0'
generated_at: '{{ now }}'
quality_level: {{ quality_level }}
definitions_pack:
  pack_id: none
  version: '0'
  checksum: ''
checksums: {}
control_files:
{% for file in control_files %}
- {{ file }}
{% endfor %}
rules: [RMD-001, RMD-002, RMD-107, RMD-116, SEC-001, DOC-001]
