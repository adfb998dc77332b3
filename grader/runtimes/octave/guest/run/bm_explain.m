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

  message = regexprep(message, '^assert \(.*\) failed$', 'Assertion failed.');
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
      innermost.raises = any(stack(k).line == innermost.raising_lines);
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
  % An error is the student's only if MATLAB is known to raise one there too.
  MISTAKES = ['out of bound|out of range|^index \(|subscripts must be|invalid index|nonconformant|dimensions? mismatch' ...
              '|^A\(I|^A = |Invalid resizing|resize: |null assignment|can''t reshape|^reshape: SIZE' ...
              '|(scalar|matrix|struct|cell|handle) cannot be indexed with|''[{.]'' undefined for|use of undefined value' ...
              '|has no member ''(?!getReport|cause|throw|rethrow)' ...
              '|invalid use of ''end''|undefined in return list|RHS of|elements undefined|indexing produces no results' ...
              '|cs-list|NaN to logical|from empty value|only square matrix|not defined for N-D|conversion of \S+ to' ...
              '|^randperm: M|^randi: (require|IMIN and IMAX must)|key is not present|unable to find file|^deal: ' ...
              '|invalid call to script|value on the right hand side|^(sub2ind|ind2sub): |invalid stream number' ...
              '|operator.*''(cell|scalar struct|struct|function handle)''|wrong type argument ''cell'];
  has = @(pattern) ~isempty(regexp(message, pattern, 'once', 'ignorecase'));
  is_variable = @(name) ~isempty(source) && any(strcmp(name, source.variables));
  callee = '';
  [in_layer, in_own_function, in_graphics] = deal(false);
  if ~isempty(below)
    file = below(end).file;
    callee = regexprep(below(end).name, '^bm_', '');
    in_own_function = any(strcmp(file, {[state.sources{:}].file}));
    in_graphics = ~isempty(regexp(file, '/m/plot/(draw|appearance)/', 'once'));
    in_layer = strncmp(file, state.guest, numel(state.guest)) || ~isempty(strfind(file, state.generated));
  end
  from_builtin = exist(strtok(message, ':'), 'builtin');  % they start their messages with their name
  undefined = ['', regexp(message, '^''(\w+)'' undefined', 'tokens', 'once'){:}];

  if strcmp(identifier, 'Bellmark:unsupported')
    is_mistake = false;
  elseif strcmp(identifier, 'Octave:out-of-memory') || has('^out of memory')
    ending = 'memory';
    return
  elseif has('No space left on device')
    ending = 'disk';
    return
  elseif in_own_function && has('called with too many')
    is_mistake = true;
  elseif is_variable(callee) && has('undefined|called with too|Invalid call')
    is_mistake = true;  % `count = count + 1` before `count` is set reaches the function of that name
    message = sprintf('''%s'' undefined', callee);
  elseif ~isempty(undefined) && isempty(below)
    is_mistake = is_variable(undefined) || ~is_matlab_function(undefined, state);
    wording = merge(is_mistake, '''%s'' undefined', 'Neither the submission nor Octave has the function %s.');
    message = sprintf(wording, undefined);
  elseif strncmp(identifier, 'MATLAB:', 7) || strncmp(callee, 'mustBe', 6) || strcmp(callee, 'throw')
    is_mistake = true;  % the layer raises these where MATLAB raises too
  elseif ~isempty(source) && source.raises && ~strncmp(identifier, 'Octave:', 7) && ~in_layer && ~from_builtin
    is_mistake = isempty(below) || any(strcmp(callee, {'assert', 'narginchk', 'validateattributes'}));
  else
    is_mistake = has(MISTAKES) && ~has('''(object|class)''') && ~in_graphics;
  end
  ending = merge(is_mistake, 'raised', 'unsupported');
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
