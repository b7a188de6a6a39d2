{% macro table(name, columns, rows) %}
	<Table Name="{{ name }}:table">
		<Column Name="process:process_id" Type="int_8s"/>
	{% for column, kind in columns.items() %}
		<Column Name="{{ column }}" Type="{{ kind }}"/>
	{% endfor %}
		<Stream Name="{{ name }}:table" Delimiter="," Type="Local">
			{{ ",\n\t\t\t".join(rows) | safe }}
		</Stream>
	</Table>
{%- endmacro %}
{% set span = dict.fromkeys(["start_time", "start_time_ns", "end_time", "end_time_ns"], "int_4s") %}
{% set flag = {"segment_definer:segment_def_id": "int_8s"} %}
<?xml version='1.0' encoding='utf-8'?>
<!DOCTYPE LIGO_LW SYSTEM "http://ldas-sw.ligo.caltech.edu/doc/ligolwAPI/html/ligolw_dtd.txt">
<LIGO_LW>
{{ table("segment_definer", dict(segment_def_id="int_8s", ifos="lstring", name="lstring", version="int_4s", comment="lstring"), definers) }}
{{ table("segment_summary", dict(flag, segment_sum_id="int_8s", **span), known) }}
{{ table("segment", dict(flag, segment_id="int_8s", **span), active) }}
</LIGO_LW>
