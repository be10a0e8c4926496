# shellcheck shell=bash
# Completion of gsub for bash. gsub itself finds the matches; see lib/cmd/complete.h.

# $2 is the text that bash will replace: the last word, or its end after = or :.
_gsub() {
	local program=${1/#\~\//$HOME/} part stem line match head=
	COMPREPLY=()
	{
		read -r part && IFS= read -r stem || return 0
		[[ $2 != *"$stem" ]] || head=${2%"$stem"}
		while IFS= read -r line; do
			printf -v match %q "${line%%$'\t'*}"
			COMPREPLY+=("$head$match")
		done
	} < <("$program" __complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)

	if [[ $part == commands && -n $2 && $2 != */* ]]; then
		while IFS= read -r line; do
			printf -v match %q "$line"
			COMPREPLY+=("$match")
		done < <(compgen -c -- "$2")
	fi
	if [[ $part == none ]]; then
		[[ ${COMPREPLY[*]-} != *: ]] || compopt -o nospace
	elif [[ $part == folders ]]; then
		compopt -o dirnames
	elif ((${#COMPREPLY[@]} == 0)); then
		compopt -o default
	else
		# Bash's own treatment of files would put a slash after the verb "logs" wherever logs/ exists.
		while IFS= read -r line; do
			printf -v match %q "$line"
			[[ ! -d $line ]] || match+=/
			COMPREPLY+=("$match")
		done < <(compgen -f -X '.*' -- "$2")
	fi
}

complete -F _gsub gsub
