function [ending, message, traceback] = bm_explain(failure)
  % Says whose fault an error is, and where it is in the student's own files.
  state = bm_state();
  sources = [state.sources{:}];
  message = __u8_validate__(failure.message(1:min(end, 4000)));
  [frames, source, below] = student_frames(failure.stack, sources);

  parse = regexp(message, '^parse error(?: near line (\d+) of file ([^\n]*))?', 'tokens', 'once');
  if strncmp(message, 'parse error', 11)
    ending = 'unsupported';
    if numel(parse) == 2 && any(broken = strcmp(parse{2}, {sources.file}))
      source = sources(find(broken, 1));
      frames = [{sprintf('%s, line %s', source.origin, parse{1})}, frames];
      reason = regexp(message, '\n\n\s*([^\n]*)', 'tokens', 'once');
      message = strtrim(['parse error: ' reason{:}]);
    end
    if ~isempty(source) && source.malformed
      ending = 'raised';
    end
  else
    [ending, message] = classify(failure.identifier, message, source, below, state);
  end

  message = regexprep(message, {'\<bm\d*_', '\n\n(Please read|Additional help).*'}, '');
  message = strrep(message, [state.root '/'], '');
  traceback = sprintf('%s\n', frames{end:-1:1});
  traceback = traceback(1:end - 1);
end

function [frames, innermost, below] = student_frames(stack, sources)
  % `below` has the frames of what the student's code called.
  frames = {};
  innermost = [];
  below = stack([]);
  for k = 1:min(numel(stack), 40)
    found = find(strcmp(stack(k).file, {sources.file}), 1);
    if isempty(found) || stack(k).line < 1
      continue
    end
    if isempty(frames)
      innermost = sources(found);
      below = stack(1:k - 1);
    end
    frames{end + 1} = sprintf('%s, line %d', sources(found).origin, stack(k).line);
    name = regexprep(stack(k).name, '^.*>|^bm\d+_', '');
    if isvarname(name) && ~strcmp(name, 'main') && isempty(strfind(sources(found).origin, [name '.']))
      frames{end} = [frames{end} ', in ' name];
    end
  end
end

function [ending, message] = classify(identifier, message, source, below, state)
  has = @(pattern) ~isempty(regexp(message, pattern, 'once', 'ignorecase'));
  is_variable = @(name) ~isempty(source) && any(strcmp(name, source.variables));
  callee = '';
  [in_layer, in_octave] = deal(false);
  if ~isempty(below)
    callee = regexprep(below(end).name, '^bm_', '');
    in_layer = strncmp(below(end).file, state.guest, numel(state.guest)) || ~isempty(strfind(below(end).file, state.generated));
    in_octave = ~in_layer && ~isempty(below(end).file);
  end
  % Octave's functions start their messages with their name.
  speaker = ['', regexp(message, '^(?:Invalid call to |(?=\w+: ))(\w+)', 'tokens', 'once'){:}];
  from_octave = in_octave || (~isempty(speaker) && exist(speaker, 'builtin'));
  undefined = ['', regexp(message, '^''(\w+)'' undefined', 'tokens', 'once'){:}];

  if strcmp(identifier, 'Bellmark:unsupported')
    is_gap = true;
  elseif strcmp(identifier, 'Octave:out-of-memory') || has('^out of memory')
    ending = 'memory';
    return
  elseif has('No space left on device')
    ending = 'disk';
    return
  elseif in_layer && is_variable(callee) && has('undefined|called with too|Invalid call')
    is_gap = false;  % `count = count + 1` before `count` is set reaches the function of that name
    message = sprintf('''%s'' undefined', callee);
  elseif ~isempty(undefined) && isempty(below)
    is_gap = ~is_variable(undefined) && is_matlab_function(undefined, state);
    if is_gap
      message = sprintf('Octave does not have the MATLAB function %s.', undefined);
    else
      message = sprintf('''%s'' undefined', undefined);
    end
  elseif strncmp(identifier, 'MATLAB:', 7)
    is_gap = false;  % the layer raises these where MATLAB raises too
  elseif in_layer || in_octave
    is_gap = ~has(['out of bound|nonconformant|dimensions mismatch|^randi: (require|IMIN and IMAX must)' ...
                   '|key is not present|^assert|unable to find file|^index \(']) || has('\<(object|class)\>');
    is_gap = is_gap && ~strcmp(callee, 'assert') && ~strncmp(callee, 'mustBe', 6) && ~strcmp(callee, 'validateattributes');
  else
    is_gap = has(['''(object|class|string|table|bm_handle)''|\<(object|classdef)\>|not (yet )?implemented' ...
                  '|invalid use of a function handle|max_recursion_depth|nested functions']) ...
      || (from_octave && has('Invalid call|unrecognized|unknown|not supported|unsupported|option|must be a valid dim|wrong type')) ...
      || (from_octave && state.uses_strings && has('string'));
    is_gap = is_gap && ~has('max_recursion_depth');
  end
  if is_gap
    ending = 'unsupported';
  else
    ending = 'raised';
  end
end

function known = is_matlab_function(name, state)
  known = any(strcmp(name, state.matlab_functions));
  if ~known
    try
      known = ~isempty(__unimplemented__(name));
    catch
      known = true;  % it knew the name, and failed to format its advice
    end
  end
end
