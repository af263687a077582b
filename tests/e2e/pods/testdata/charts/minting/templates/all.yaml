{{- $shared := dict "root" . "folder" "/pair" }}
{{ include "pair" $shared }}
{{ include "server" (set $shared "podAnnotations" (dict "checksum/pair" (sha256sum $shared.bundle))) }}
