function s = strings(varargin)
  s = string(repmat({''}, size(zeros(varargin{:}))));
end
