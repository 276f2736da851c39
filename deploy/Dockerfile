# From the repository's root: docker build -f deploy/Dockerfile -t rnnviz .
FROM python:3.11-slim
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir -r deploy/requirements.txt . && useradd --create-home rnnviz
USER rnnviz
WORKDIR /home/rnnviz
ENV STREAMLIT_SERVER_HEADLESS=true STREAMLIT_BROWSER_SERVER_ADDRESS=localhost
EXPOSE 8501
CMD ["rnnviz", "--host", "0.0.0.0"]
