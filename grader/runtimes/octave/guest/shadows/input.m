function answer = input(prompt, varargin)
  if ~nargout
    return  % it only waits for a key
  end
  prompt = bm_plain(prompt){1};
  answer = bm_answer(prompt);
  printf('%s%s\n', do_string_escapes(prompt), answer);
  if nargin == 1 && ~isnan(str2double(answer))
    answer = str2double(answer);
  end
end
