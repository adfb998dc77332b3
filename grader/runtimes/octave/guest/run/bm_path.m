function found = bm_path(given)
  % A path as Windows reads it: either slash, and any letter case. What does not exist is left as it is.
  found = bm_plain(given){1};
  if ~ischar(found) || isempty(found) || exists(found)
    return
  end
  parts = regexp(found, '[/\\]', 'split');
  found = '';
  for k = 1:numel(parts)
    if ~exists([found parts{k}])
      entries = readdir([found '.']);
      parts(k) = [entries(strcmpi(entries, parts{k})); parts(k)](1);
    end
    found = [found parts{k} '/'];
  end
  found(end) = [];
end

function yes = exists(file)
  [~, status] = stat(file);
  yes = status == 0;
end
