{{- $shared := dict "root" . "folder" "/pair" "data" (lookup "v1" "Secret" .Release.Namespace "hook-pair").data }}
{{ include "pair" $shared }}
{{ include "server" $shared }}
