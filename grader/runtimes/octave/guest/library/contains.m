function yes = contains(text, patterns, ~, ignore_case)
  if nargin == 4 && ignore_case
    text = lower(text);
    patterns = lower(patterns);
  end
  if ischar(patterns)
    patterns = {patterns};
  end
  holds = @(one) any(cellfun(@(pattern) isempty(pattern) || ~isempty(strfind(one, pattern)), patterns(:)));
  yes = bm_each_text(holds, text, true);
end
