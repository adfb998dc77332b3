function save(varargin)
  % A file that cannot be written matters only to code that reads it back, and that code then fails.
  words = bm_plain(varargin{:});
  words(ismember(words, {'-v7.3', '-v7', '-mat', '-nocompression'})) = [];
  if all(strncmp(words, '-', 1))
    words = [{'matlab.mat'}, words];
  end
  place = find(~strncmp(words, '-', 1), 1);
  file = bm_path(words{place});
  words(place) = [];
  is_text = any(strcmp(words, '-ascii'));
  if ~is_text && isempty(regexp(file, '\.\w+$', 'once'))
    file = [file '.mat'];
  end
  % Octave's own format holds function handles, which its MAT writer refuses.
  words = [{'-binary'}(~is_text), {file}, words];
  words = strrep(words, '''', '''''');
  evalin('caller', ['builtin(''save''' sprintf(', ''%s''', words{:}) ');'], '');
end
